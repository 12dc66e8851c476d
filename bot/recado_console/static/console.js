// Pages work without this. It keeps them live, and sends a form only once.
"use strict";

const SCRIPTED = { "X-Console-Script": "1" };
const live = document.querySelector("[data-live]");
const trouble = document.getElementById("trouble");
const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
const menu = document.getElementById("menu");
const onPhone = matchMedia("(pointer: coarse), (max-width: 860px)");
const SECOND_TAP_MS = 600;
const STILL_MS = 1500; // after a tap, nothing scrolls for this long
const FINGER_PX = 16;
let wake = () => {};
let inDoubt = null; // a message that is back in the composer, though it may have arrived
let lastTap = { at: -Infinity };

function tell(problem) {
  trouble.textContent = problem;
  trouble.hidden = !problem;
}

class Refusal extends Error {} // the console itself said no, so nothing was done

async function ask(url, options) {
  const response = await fetch(url, { headers: SCRIPTED, ...options }).catch(() => null);
  if (response?.ok) return response;
  const refusal = await response?.json().catch(() => null);
  if (refusal?.error && response.status < 500) throw new Refusal(refusal.error);
  throw new Error(refusal?.error ?? "The console cannot be reached, so this page may be out of date.");
}

function newId() {
  const bytes = crypto.getRandomValues(new Uint8Array(12));
  return [...bytes].map((byte) => byte.toString(16).padStart(2, "0")).join("");
}

// A form whose answer is lost may have been taken. The console acts once on each id, so ask again.
async function post(url, body) {
  for (let triesLeft = 2; ; triesLeft--) {
    try {
      return await ask(url, { method: "POST", body });
    } catch (error) {
      if (error instanceof Refusal || !triesLeft) throw error;
    }
    await pause(500);
  }
}

function hasArrived(id) {
  return live.querySelector(`[data-line="${id}"]`) !== null;
}

function settleTheDoubt() {
  if (!inDoubt || !hasArrived(inDoubt.id)) return;
  const field = document.querySelector(".composer textarea");
  if (field.value.startsWith(inDoubt.text)) field.value = field.value.slice(inDoubt.text.length);
  inDoubt = null;
  tell("");
}

function showTheEnd() {
  if (performance.now() >= lastTap.at + STILL_MS - 50) live.scrollTop = live.scrollHeight;
}

// A card that has only changed, as a list does at each tick, need not settle before the next tap.
function replace(shown, node) {
  const [before, after] = [shown, node].map((one) => one.querySelector("form.in-place")?.getAttribute("action"));
  shown.replaceWith(node);
  if (before && before === after) for (const settling of node.getAnimations({ subtree: true })) settling.finish();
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
    else if (!shown.isEqualNode(node)) replace(shown, node);
  });
  while (live.children.length > wanted.length) live.lastElementChild.remove();
  settleTheDoubt();
  const still = lastTap.at + STILL_MS - performance.now();
  if (atEnd) still > 0 ? setTimeout(showTheEnd, still) : showTheEnd();
  url.searchParams.set("seen", response.headers.get("X-Version"));
}

// What the page last said is no longer known to be true.
function doubt(url) {
  for (const tag of live.querySelectorAll(".tag.good")) {
    tag.className = "tag warn";
    tag.textContent = "Not known";
  }
  url.searchParams.delete("seen");
}

async function retake(picture) {
  const next = picture.cloneNode();
  next.src = `${picture.dataset.picture}?at=${Date.now()}`;
  // A page that is loading cannot be drawn. The last picture then stays.
  await next.decode().then(() => picture.replaceWith(next), () => {});
}

async function keepLive() {
  const url = new URL(live.dataset.live, location.href);
  const every = Number(live.dataset.every ?? 1000);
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
        doubt(url);
      }
    }
    await Promise.race([woken, pause(live.querySelector("[data-busy]") ? 200 : every)]);
  }
}

async function keepCounting() {
  const title = document.title;
  for (let failed = false; ; await pause(2000)) {
    try {
      const count = await (await ask(menu.dataset.counted)).json();
      for (const one of document.querySelectorAll("[data-count]")) one.textContent = count;
      for (const one of document.querySelectorAll("[data-count], [data-while-waiting]")) one.hidden = !count;
      document.title = count ? `(${count}) ${title}` : title;
      if (failed) tell("");
      failed = false;
    } catch (error) {
      failed = true;
      tell(error.message);
    }
  }
}

// The second tap of a double tap does nothing, whichever button has moved under the finger.
live?.addEventListener("click", (event) => {
  const button = event.target.closest("button");
  if (!button) return;
  const tap = { at: event.timeStamp, x: event.clientX, y: event.clientY, value: button.form.action + button.value };
  const samePlace = event.detail > 0 && Math.hypot(tap.x - lastTap.x, tap.y - lastTap.y) < FINGER_PX;
  if (tap.at - lastTap.at < SECOND_TAP_MS && (samePlace || tap.value === lastTap.value)) return event.preventDefault();
  lastTap = tap;
});

document.addEventListener("submit", async (event) => {
  const form = event.target;
  if (form.method !== "post") return;
  // The composer is emptied at once, so it needs no other guard, and the next message need not wait.
  const composer = form.classList.contains("composer");
  if (composer ? !form.elements.text.value.trim() : form.ariaBusy) return event.preventDefault();
  if (!form.classList.contains("in-place")) {
    form.ariaBusy = "true";
    // If the page does not come, it can be sent again. The server acts on it once.
    return setTimeout(() => (form.ariaBusy = null), 10_000);
  }
  event.preventDefault();
  const body = new URLSearchParams(new FormData(form, event.submitter));
  const text = form.elements.text?.value;
  // The same words, or the same button, may be meant twice, so each sending has its own id.
  const id = composer && inDoubt?.text === text ? inDoubt.id : newId();
  body.set("page", id);
  if (composer) inDoubt = null;
  form.reset();
  try {
    await post(form.action, body);
    tell("");
    if (composer) live.scrollTop = live.scrollHeight;
  } catch (error) {
    tell(error.message);
    if (composer) {
      form.elements.text.value = text + form.elements.text.value;
      inDoubt = { id, text };
      settleTheDoubt();
    }
  }
  wake();
});

// A page that comes back from the browser's history says what was true then.
addEventListener("pageshow", (event) => event.persisted && location.reload());

// A picture takes its room only once it has loaded.
live?.addEventListener("load", (event) => {
  const behind = live.scrollHeight - live.scrollTop - live.clientHeight;
  if (behind < event.target.height + 80) live.scrollTop = live.scrollHeight;
}, true);

document.querySelector(".composer textarea")?.addEventListener("keydown", (event) => {
  // A phone has no Shift+Enter, so there Enter starts a new line.
  if (event.key === "Enter" && !onPhone.matches && !event.shiftKey && !event.isComposing) {
    event.preventDefault();
    event.target.form.requestSubmit();
  }
});

document.querySelector("[data-back]")?.addEventListener("click", (event) => {
  if (history.length < 2) return;
  event.preventDefault();
  history.back();
});

keepCounting();
if (live) keepLive();
