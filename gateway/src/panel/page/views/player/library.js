import { attempt, button, newNote, searchBox, segments } from "../../controls.js";
import { h, rows, sentences, setText } from "../../dom.js";
import { ask } from "../../gateway.js";
import { icon } from "../../icons.js";
import { empty, section } from "../../pieces.js";
import { latest, on, onAny } from "../../store.js";
import { counted, dotted, tint } from "../../words.js";

/** @import { Album } from "../../types.js" */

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
  const show = rows(list, (/** @type {Album} */ it) => it.id, tile);
  let [format, limit] = ["", BATCH];

  const redraw = () => {
    const [albums, matches] = [latest("albums")?.albums, search.matcher()];
    if (!albums) return;
    const found = albums.filter(
      (it) =>
        (!format || it.format === format) && matches(`${it.name} ${it.style} ${it.vibe} ${it.id}`),
    );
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
    redraw();
    // Observing afresh tells whether the end is still in sight.
    nearTheEnd.disconnect();
    nearTheEnd.observe(more);
  };
  const search = searchBox("Search the library", () => showUpTo(BATCH));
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
  onAny(["albums", "player"], redraw);
  on("albums", (now) => problems.show(now.problems));
  return section("Library", { feed: "albums", service: "programs" }, problems.element, none, shelf);
}

/**
 * @param {Album} first
 * @returns {import("../../dom.js").Row<Album>}
 */
function tile({ id, format, name: title }) {
  const [cover, name, about] = [
    h("span", "cover", icon(format)),
    h("strong", { dir: "auto" }),
    h("span", "about"),
  ];
  const words = h("span", "grow", h("span", "unseen", "Play "), name, about);
  const [play, note] = [h("button", { type: "button" }, cover, words, icon("play")), newNote()];
  play.addEventListener("click", () =>
    attempt(play, note, () => ask("play", { format, album: id })),
  );
  tint(cover, title);
  return {
    element: h("li", {}, play, note),
    update(album) {
      const player = latest("player");
      const isCurrent = player?.album_id === id;
      // The player knows sooner how far the making has come.
      const ready = isCurrent ? (player.generation.ready ?? 0) : album.ready;
      const parts = counted(album.total, PARTS[format]);
      setText(name, album.name);
      setText(
        about,
        dotted(album.style, album.vibe, ready < album.total ? `${ready} of ${parts}` : parts),
      );
      play.ariaCurrent = isCurrent ? "true" : null;
    },
  };
}
