"""What every Recado process shares: settings, message types, identity and the mailbox."""
