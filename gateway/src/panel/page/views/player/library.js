import { attempt, newNote, searchBox, segments } from "../../controls.js";
import { h, rows, sentences, setText } from "../../dom.js";
import { ask } from "../../gateway.js";
import { icon } from "../../icons.js";
import { empty, section } from "../../pieces.js";
import { latest, on } from "../../store.js";
import { counted, dotted, tint } from "../../words.js";

/** @import { Album } from "../../types.js" */

const PARTS = { music: "track", podcast: "part", audiobook: "part" };

export function library() {
  const [list, problems] = [h("ul", "albums"), sentences("problems")];
  const count = h("p", { class: "hint", role: "status" });
  const none = empty(
    "music",
    "Your library is empty",
    "Add your own files with `vox music add FOLDER`, or make something with `vox music on`, `vox podcast new` or `vox audiobook new`.",
  );
  /** @type {Map<string, Tile>} */
  const tiles = new Map();
  let format = "";
  // Tiles are hidden and not rebuilt, which keeps typing quick in a large library.
  const filter = () => {
    const [albums, matches] = [latest("albums")?.albums ?? [], search.matcher()];
    let found = 0;
    for (const album of albums) {
      const fits =
        (!format || album.format === format) &&
        matches(`${album.name} ${album.style} ${album.vibe} ${album.id}`);
      const tile = tiles.get(album.id);
      if (tile && tile.element.hidden === fits) tile.element.hidden = !fits;
      found += Number(fits);
    }
    const some = found
      ? `${found.toLocaleString()} of ${counted(albums.length, "album")}`
      : "Nothing matches.";
    setText(count, found === albums.length ? counted(found, "album") : some);
  };
  const search = searchBox("Search the library", filter);
  const formats = segments(
    "Kind",
    [
      ["", "All"],
      ["music", "Music"],
      ["podcast", "Podcasts"],
      ["audiobook", "Audiobooks"],
    ],
    (chosen) => {
      format = chosen;
      filter();
    },
  );
  const shelf = h("div", "stack tight", h("div", "row", search.element, formats), count, list);
  const show = rows(
    list,
    (/** @type {Album} */ it) => it.id,
    (album) => {
      const tile = newTile(album);
      tiles.set(album.id, tile);
      return tile;
    },
  );
  /** @type {Tile | undefined} */
  let current;
  const markCurrent = () => {
    const player = latest("player");
    const playing = tiles.get(player?.album_id ?? "");
    if (current !== playing) current?.mark(null);
    current = playing;
    current?.mark(player?.generation.ready ?? 0);
  };
  on("albums", (now) => {
    show(now.albums);
    for (const [id, tile] of tiles) if (!tile.element.parentNode) tiles.delete(id);
    none.hidden = now.albums.length > 0;
    shelf.hidden = !none.hidden;
    problems.show(now.problems);
    filter();
    markCurrent();
  });
  on("player", markCurrent);
  return section("Library", { feed: "albums", service: "programs" }, problems.element, none, shelf);
}

/** @typedef {ReturnType<typeof newTile>} Tile */

/** @param {Album} album */
function newTile(album) {
  const [cover, name, about] = [
    h("span", "cover", icon(album.format)),
    h("strong", { dir: "auto" }),
    h("span", "about"),
  ];
  const play = h(
    "button",
    { type: "button" },
    cover,
    h("span", "grow", h("span", "unseen", "Play "), name, about),
    icon("play"),
  );
  const note = newNote();
  play.addEventListener("click", () =>
    attempt(
      play,
      note,
      async () => void (await ask("play", { format: album.format, album: album.id })),
    ),
  );
  /** @param {number} ready */
  const describe = (ready) => {
    const parts = counted(album.total, PARTS[album.format]);
    setText(
      about,
      dotted(album.style, album.vibe, ready < album.total ? `${ready} of ${parts}` : parts),
    );
  };
  return {
    element: h("li", {}, play, note),
    /** @param {Album} now */
    update(now) {
      album = now;
      tint(cover, album.name);
      setText(name, album.name);
      describe(album.ready);
    },
    /** @param {number?} ready How many parts it has, if it is on the player. */
    mark(ready) {
      play.ariaCurrent = ready === null ? null : "true";
      if (ready !== null) describe(ready);
    },
  };
}
