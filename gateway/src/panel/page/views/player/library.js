import { sentences } from "../../advice.js";
import { attempt, button, searchBox, segments, submitOnEnter } from "../../controls.js";
import { h, rows, setText } from "../../dom.js";
import { icon, redraw } from "../../icons.js";
import { newNote, tell } from "../../notes.js";
import { empty, section } from "../../pieces.js";
import { latest, on, onAny } from "../../store.js";
import { counted, dotted, tint } from "../../words.js";
import { gone, hasSomething, pauseOrResume, play, playerNote } from "./playing.js";
import { trackList } from "./tracks.js";

/** @import { Album, Part } from "../../types.js" */
/** @typedef {{ album: Album, hits?: Part[] }} Found */

const PARTS = { music: "track", podcast: "part", audiobook: "part" };
/** Tiles are made this many at a time as they are scrolled to, so a large library is no slower. */
const BATCH = 48;

/** @type {[string, string][]} */
const FORMATS = [
  ["", "All"],
  ["music", "Music"],
  ["podcast", "Podcasts"],
  ["audiobook", "Audiobooks"],
];

export function library() {
  const [list, problems] = [h("ul", "albums"), sentences("problems")];
  const count = h("p", { class: "hint", role: "status" });
  const none = empty(
    "music",
    "Your library is empty",
    "Add your own files with `vox music add FOLDER`, or make something with `vox music on`, `vox podcast new` or `vox audiobook new`.",
  );
  const show = rows(list, (/** @type {Found} */ it) => it.album.id, tile);
  let [format, limit] = ["", BATCH];

  const refresh = () => {
    const [albums, matches] = [latest("albums")?.albums, search.matcher()];
    if (!albums) return;
    const found = albums
      .filter((it) => !format || it.format === format)
      .flatMap((it) => sought(it, search, matches));
    show(found.slice(0, limit));
    const all = counted(albums.length, "album");
    const some = found.length ? `${found.length.toLocaleString()} of ${all}` : "Nothing matches.";
    setText(count, found.length === albums.length ? all : some);
    more.hidden = found.length <= limit;
    none.hidden = albums.length > 0;
    shelf.hidden = !none.hidden;
  };
  /** @param {number} most */
  const showUpTo = (most) => {
    limit = most;
    refresh();
    // Observing afresh tells whether the end is still in sight.
    nearTheEnd.disconnect();
    nearTheEnd.observe(more);
  };
  const search = searchBox("Search albums, tracks and artists", () => showUpTo(BATCH));
  // Enter plays the one thing that fits, or goes to the first of several.
  submitOnEnter(search.field, {
    click() {
      const all = list.querySelectorAll(
        "li:not(:has(.tracks li)) > .tile > .album, .tracks button",
      );
      const [first, second] = Array.from(all).filter((it) => it instanceof HTMLElement);
      if (second) first?.focus();
      else if (!first?.ariaCurrent) first?.click();
    },
  });
  const news = newNote();
  gone.addEventListener("album", (event) => {
    if (!(event instanceof CustomEvent)) return;
    tell(news, `${event.detail} cannot be played, as its folder is no longer there.`);
  });
  const formats = segments("Kind", FORMATS, (chosen) => {
    format = chosen;
    showUpTo(BATCH);
  });
  const more = button({ label: "Show more" }, newNote(), () => showUpTo(limit + BATCH));
  const nearTheEnd = new IntersectionObserver(
    (seen) => seen.at(-1)?.isIntersecting && showUpTo(limit + BATCH),
    { rootMargin: "300px" },
  );
  nearTheEnd.observe(more);
  const shelf = h(
    "div",
    "stack tight",
    h("div", "row", search.element, formats),
    count,
    list,
    more,
  );
  onAny(["albums", "player"], refresh);
  on("albums", (now) => problems.show(now.problems));
  return section(
    "Library",
    { feed: "albums", service: "programs" },
    problems.element,
    news,
    none,
    shelf,
  );
}

/**
 * An album that fits, with those of its tracks that do. An id counts only when it is given whole.
 * @param {Album} album
 * @param {ReturnType<typeof searchBox>} search
 * @param {(text: string) => boolean} matches
 * @returns {Found[]}
 */
function sought(album, search, matches) {
  const { id, name, style, vibe, parts } = album;
  if (matches(`${name} ${style} ${vibe}`) || search.field.value.trim() === id) return [{ album }];
  const hits = parts.filter((it) => matches(`${it.title} ${it.artist} ${it.album}`));
  return hits.length > 0 ? [{ album, hits }] : [];
}

/**
 * @param {Found} first
 * @returns {import("../../dom.js").Row<Found>}
 */
function tile(first) {
  let shown = first;
  const { id, format, name: title } = first.album;
  const [cover, name, about] = [
    h("span", "cover", icon(format)),
    h("strong", { dir: "auto" }),
    h("span", "about"),
  ];
  const [verb, sign, note, tracks] = [h("span", "unseen"), icon("play"), playerNote(), trackList()];
  const main = h(
    "button",
    { type: "button", class: "album" },
    cover,
    h("span", "grow", verb, name, about),
    sign,
  );
  /** The player, if this is what it has. */
  const onPlayer = () => {
    const player = latest("player");
    return player?.album_id === id && hasSomething(player) ? player : undefined;
  };
  main.addEventListener("click", () =>
    attempt(main, note, () => {
      const player = onPlayer();
      return player ? pauseOrResume(player) : play(shown.album);
    }),
  );
  let isOpen = false;
  const toggle = button({ label: `Tracks of ${title}`, icon: "list", look: "round" }, note, () => {
    isOpen = !isOpen;
    update(shown);
  });
  /** @param {Found} found */
  function update(found) {
    shown = found;
    const [{ album, hits }, player] = [found, onPlayer()];
    const isSounding = Boolean(player && !player.paused);
    const parts = counted(album.total, PARTS[format]);
    const made = album.ready < album.total ? `${album.ready} of ${parts}` : parts;
    const artists = [...new Set(album.parts.map((it) => it.artist).filter(Boolean))];
    setText(verb, isSounding ? "Pause " : "Play ");
    redraw(sign, isSounding ? "pause" : "play");
    setText(name, album.name);
    setText(
      about,
      dotted(artists.length > 1 ? "Several artists" : artists[0], album.style, album.vibe, made),
    );
    main.ariaCurrent = player ? "true" : null;
    toggle.ariaExpanded = String(isOpen);
    tracks.show(album, isOpen ? album.parts : (hits ?? []));
  }
  tint(cover, title);
  return { element: h("li", {}, h("div", "tile", main, toggle), note, tracks.element), update };
}
