// Talking to the server. In a frame there may be no cookies, so addresses carry the token, language and theme.

export const framed = window.parent !== window;
const token = document.body.dataset.token;
const arrived = new URLSearchParams(location.search);
const carrying = framed || !navigator.cookieEnabled;

export function address(href, { withToken = carrying } = {}) {
  const url = new URL(href, location.href);
  for (const name of carrying ? ["lang", "theme"] : []) {
    if (arrived.has(name) && !url.searchParams.has(name)) url.searchParams.set(name, arrived.get(name));
  }
  if (withToken) url.searchParams.set("t", token);
  return url.href;
}

export function hideToken() {
  if (carrying || !arrived.has("t")) return;
  const url = new URL(location.href);
  url.searchParams.delete("t");
  history.replaceState(null, "", url);
}

async function ask(href, options = {}) {
  try {
    return await fetch(address(href, { withToken: false }), {
      ...options,
      headers: { "x-dsh-token": token, ...options.headers },
    });
  } catch {
    throw new Error(document.body.dataset.offline);
  }
}

async function answer(response) {
  const data = await response.json();
  if (!response.ok) throw new Error(data.error);
  return data;
}

export async function getText(href) {
  const response = await ask(href);
  return response.ok ? response.text() : answer(response);
}

export async function post(href, data) {
  const file = data instanceof Blob;
  const headers = { "content-type": file ? "application/octet-stream" : "application/json" };
  return answer(await ask(href, { method: "POST", headers, body: file ? data : JSON.stringify(data) }));
}
