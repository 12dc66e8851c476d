"""A small recall set. A model wrote the messages and the questions, and labelled them."""
# ruff: noqa: E501

# One chat on each line, on a day of its own. Ada and Leo take turns.
CHATS = """\
Did you get anywhere with the landlord? | He agreed to fix the boiler before winter | About time | I know, three months of cold showers
What did the vet say? | An ear infection. Drops twice a day for a week | Poor Biscuit | He hates the drops
I signed up for the Valencia marathon | How will you train? | Four runs a week and a long one on Sundays | Mind your knee
My sister is expecting a baby in June | Congratulations, you will be an aunt | I am already knitting | Of course you are
Which wine should I bring? | A dry Riesling, it goes with the curry | Noted | And some ice please
The mechanic quoted 640 euros for the clutch | That is steep | I will ask at another garage | Try the one by the station
I resigned this morning | Wow, what comes next? | A bakery of my own, if the bank agrees | I will be your first customer
Peanuts make my throat swell up | I will keep them out of the kitchen | Thanks | No trouble
Our flight TP1024 leaves at 6:40 | So early | The taxi is booked | I will set two alarms
I have started learning the cello | Is it hard? | My fingertips ache all day | It gets better
The wifi password is kestrel88 | Got it | Do not give it to the neighbours | Never
Mum is having her hip replaced on Tuesday | I can drive her to the hospital | That would help a lot | Consider it done
What are you reading these days? | Middlemarch, slowly | I never finished it | It is worth it
The tomatoes on the balcony died | Too much sun? | I forgot to water them | It happens
He dejado de fumar desde enero | ¿Y cómo lo llevas? | Mucho chicle y muchos paseos | Qué bien
Mi hijo suspendió matemáticas otra vez | Busca un profesor particular | Ya he llamado a uno | Ánimo
Nos robaron las bicicletas del garaje | ¿Lo has denunciado? | Sí, ayer en comisaría | Vaya faena
La hipoteca sube ochenta euros al mes | Todo está carísimo | Habrá que recortar gastos | Pues sí
¿Dónde pasaréis el verano? | En un pueblo de Asturias, con los abuelos | Qué envidia | Vente unos días
Me da pánico hablar en público | Ensaya conmigo | La presentación es el jueves | Hay tiempo"""

# The question, and the start of the message that answers it.
QUESTIONS = {
    "words": [
        ("When does TP1024 leave?", "Our flight"),
        ("kestrel88", "The wifi"),
        ("How much for the clutch?", "The mechanic"),
        ("Who mentioned Middlemarch?", "Middlemarch"),
        ("Is Biscuit all right?", "Poor Biscuit"),
    ],
    "replies": [
        ("What was the vet's diagnosis?", "An ear infection"),
        ("What book is Leo reading?", "Middlemarch"),
        ("How will Ada train?", "Four runs"),
        ("¿Dónde pasará Leo el verano?", "En un pueblo"),
    ],
    "paraphrases": [
        ("Does she have a nut allergy?", "Peanuts"),
        ("Which musical instrument does she play?", "I have started"),
        ("Who is pregnant?", "My sister"),
        ("When did she quit her job?", "I resigned"),
    ],
    "spanish": [
        ("¿Sigue con el tabaco?", "He dejado"),
        ("¿Qué tal le va al niño en el colegio?", "Mi hijo"),
        ("¿Cuánto aumenta el préstamo de la casa?", "La hipoteca"),
        ("¿Le asusta dar discursos?", "Me da pánico"),
    ],
    "across languages": [
        ("¿Cuándo operan a su madre?", "Mum is having"),
        ("¿Cuál es la contraseña de internet?", "The wifi"),
        ("¿Qué pasó con las plantas de tomate?", "The tomatoes"),
        ("Were the bikes stolen?", "Nos robaron"),
        ("Did she give up smoking?", "He dejado"),
    ],
}
UNRELATED = [
    "Explain quantum entanglement",
    "What is the capital of Mongolia?",
    "Escribe un soneto",
]
