// Pages work without this. It keeps the chat and the browser's view live.
"use strict";

const SCRIPTED = { "X-Console-Script": "1" };
const live = document.querySelector("[data-live]");
const trouble = document.getElementById("trouble");
const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
let wake = () => {};

function tell(problem) {
  trouble.textContent = problem;
  trouble.hidden = !problem;
}

async function ask(url, options) {
  const response = await fetch(url, { headers: SCRIPTED, ...options }).catch(() => null);
  if (response?.ok) return response;
  const refusal = await response?.json().catch(() => null);
  throw new Error(refusal?.error ?? "The console cannot be reached.");
}

async function redraw(url) {
  const response = await ask(url);
  if (response.status === 204) return;
  const markup = await response.text(); // from the server's templates, which escape all text
  const atEnd = live.scrollHeight - live.scrollTop - live.clientHeight < 80;
  const fresh = document.createElement("template");
  fresh.innerHTML = markup;
  // Only what changed is replaced, so that a selection or a half-made click survives.
  const wanted = [...fresh.content.children];
  wanted.forEach((node, n) => {
    const shown = live.children[n];
    if (!shown) live.append(node);
    else if (!shown.isEqualNode(node)) shown.replaceWith(node);
  });
  while (live.children.length > wanted.length) live.lastElementChild.remove();
  if (atEnd) live.scrollTop = live.scrollHeight;
  url.searchParams.set("seen", response.headers.get("X-Version"));
}

async function retake(picture) {
  const next = picture.cloneNode();
  next.src = `${picture.dataset.picture}?at=${Date.now()}`;
  // A page that is loading cannot be drawn. The last picture then stays.
  await next.decode().then(() => picture.replaceWith(next), () => {});
}

async function keepLive() {
  const url = new URL(live.dataset.live, location.href);
  live.scrollTop = live.scrollHeight;
  for (let failed = false; ; ) {
    const woken = new Promise((resolve) => (wake = resolve));
    if (!document.hidden) {
      try {
        await redraw(url);
        await Promise.all([...live.querySelectorAll("[data-picture]")].map(retake));
        if (failed) tell("");
        failed = false;
      } catch (error) {
        failed = true;
        tell(error.message);
      }
    }
    await Promise.race([woken, pause(live.querySelector("[data-busy]") ? 200 : 1000)]);
  }
}

document.addEventListener("submit", async (event) => {
  const form = event.target;
  if (!form.classList.contains("in-place")) return;
  event.preventDefault();
  const body = new URLSearchParams(new FormData(form, event.submitter));
  form.reset();
  try {
    await ask(form.action, { method: "POST", body });
    tell("");
    live.scrollTop = live.scrollHeight;
  } catch (error) {
    if (form.elements.text) form.elements.text.value = body.get("text") + form.elements.text.value;
    tell(error.message);
  }
  wake();
});

document.querySelector(".composer textarea")?.addEventListener("keydown", (event) => {
  if (event.key === "Enter" && !event.shiftKey && !event.isComposing) {
    event.preventDefault();
    event.target.form.requestSubmit();
  }
});

document.querySelector("[data-back]")?.addEventListener("click", (event) => {
  if (history.length < 2) return;
  event.preventDefault();
  history.back();
});

document.querySelector("aside [aria-current]")?.scrollIntoView({ block: "nearest", inline: "center" });
if (live) keepLive();
