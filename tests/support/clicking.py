"""Using a page in Chromium."""

DESKTOP, PHONE = {"width": 1280, "height": 800}, {"width": 390, "height": 844}


async def press(page, name):
    await page.get_by_role("button", name=name).first.click()


async def follow(page, name):
    await page.get_by_role("link", name=name).first.click()


async def sees(page, text):
    await page.get_by_text(text).first.wait_for()


async def send(page, text):
    await page.wait_for_load_state()
    await page.get_by_label("Message").fill(text)
    await page.keyboard.press("Enter")
