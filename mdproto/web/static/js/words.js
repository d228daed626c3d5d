// The page's language. The words themselves are in words.en.js and words.zh.js.
import en from "./words.en.js";
import zh from "./words.zh.js";

const TABLES = { en, zh };
const chosen = () => (localStorage.getItem("lang") in TABLES ? localStorage.getItem("lang") : null);

export let lang = chosen() ?? (navigator.language.startsWith("zh") ? "zh" : "en");

/** The project's `lang` setting goes before the browser's language, and the reader's own choice before both. */
export function preferLang(setting) {
  lang = chosen() ?? setting ?? lang;
  document.documentElement.lang = lang === "zh" ? "zh-CN" : "en";
}

export function switchLang() {
  localStorage.setItem("lang", lang === "zh" ? "en" : "zh");
  location.reload();
}

const filled = (text, values) => text.replace(/\{(\w+)\}/g, (_, name) => values[name]);

export const t = (key, values = {}) => filled(TABLES[lang][key] ?? key, values);

/** For words that the server sent in both languages. */
export const said = (words, values = {}) => filled(words[lang], values);

/** For a key from the server's records, which may be newer than the page. */
export const named = (kind, key) => TABLES[lang][`${kind}.${key}`] ?? key;

export const number = (value) => value.toLocaleString(lang);
export const money = (dollars) => (dollars == null ? "–" : `$${dollars.toFixed(2)}`);
export const compact = (value) => value.toLocaleString(lang, { notation: "compact" });
export const moment = (seconds) =>
  new Date(seconds * 1000).toLocaleString(lang, { dateStyle: "medium", timeStyle: "short" });

export function span(seconds) {
  const s = Math.max(0, Math.round(seconds));
  if (s < 60) return t("span.s", { s });
  if (s < 3600) return t("span.m", { m: Math.floor(s / 60), s: s % 60 });
  return t("span.h", { h: Math.floor(s / 3600), m: Math.floor((s % 3600) / 60) });
}

export function ago(seconds) {
  const past = Date.now() / 1000 - seconds;
  const [unit, size] =
    [
      ["day", 86400],
      ["hour", 3600],
      ["minute", 60],
    ].find(([, length]) => past >= length) ?? [];
  if (!unit) return t("just now");
  return new Intl.RelativeTimeFormat(lang, { style: "short" }).format(-Math.floor(past / size), unit);
}
