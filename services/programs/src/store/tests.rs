use vox_platform::fs::symlink;

use tempfile::TempDir;
use vox_runtime::Reason;

use super::*;

const OF_PUNT_VOX: &str = r#"{"id": "a1b2c3", "format": "playlist", "note": "mine",
  "tags": {"style": "trance", "vibe": "calm", "name": null},
  "created": "2026-12-25T11:33:05.194337+00:00", "prompt_fingerprint": "0123456789abcdef",
  "parts": [{"index": 1, "file": "001.mp3", "status": "ready", "duration_ms": null},
            {"index": 2, "file": "002.mp3", "status": "failed", "reason": "bad_prompt"}]}"#;

fn library(manifests: &[(&str, &str)]) -> (TempDir, Library) {
    let root = tempfile::tempdir().unwrap();
    for (folder, manifest) in manifests {
        fs_err::create_dir(root.path().join(folder)).unwrap();
        fs_err::write(root.path().join(folder).join("manifest.json"), manifest).unwrap();
    }
    let library = Library::at(root.path().into());
    (root, library)
}

fn titled(library: &Library, title: &str) -> Album {
    let tags = Tags { name: Some(title.into()), ..Tags::default() };
    let manifest = Manifest::new(Format::Playlist, tags, None);
    library.create(library.draft().unwrap(), manifest, None::<&()>).unwrap()
}

#[test]
fn an_album_of_punt_vox_opens_and_keeps_what_we_do_not_know() {
    let (_root, library) = library(&[("a", &format!("\u{feff}{OF_PUNT_VOX}"))]);
    let album = library.albums(Format::Playlist).unwrap().remove(0);
    assert_eq!((album.total(), album.missing()), (12, (2..=12).collect()));
    library.update(&album, |_, _| Ok(())).unwrap();
    assert!(fs_err::read_to_string(album.folder.join("manifest.json")).unwrap().contains("mine"));
}

#[test]
fn a_damaged_manifest_hides_only_its_own_album() {
    let (huge, deep) = (" ".repeat(1 << 20) + OF_PUNT_VOX, "[".repeat(9000));
    let legacy = OF_PUNT_VOX.replace(r#""id""#, r#""old""#);
    let manifests =
        [("a", OF_PUNT_VOX), ("cut", "{"), ("huge", &huge), ("deep", &deep), ("old", &legacy)];
    let scan = library(&manifests).1.scan().unwrap();
    assert_eq!((scan.albums.len(), scan.problems.len()), (1, 3));
}

#[test]
fn nothing_resolves_outside_the_store() {
    let ((outside, _), (root, library)) = (library(&[("a", OF_PUNT_VOX)]), library(&[("b", "")]));
    let (target, inside) = (outside.path().join("a/manifest.json"), root.path().join("b"));
    symlink(outside.path().join("a"), root.path().join("linked")).unwrap();
    fs_err::remove_file(inside.join("manifest.json")).unwrap();
    symlink(&target, inside.join("manifest.json")).unwrap();
    assert!(library.scan().unwrap().albums.is_empty());
    for file in ["manifest.json", "../linked/manifest.json", target.to_str().unwrap()] {
        assert!(open(&inside, file).is_err(), "{file}");
    }
}

#[test]
fn a_title_in_any_script_is_found_however_it_is_typed() {
    let (root, library) = library(&[]);
    for title in ["Café Noir", "Café Blanc", "रात का गीत", "🎧", "../..", &"夜".repeat(200)]
    {
        assert_eq!(titled(&library, title).folder.parent(), Some(root.path()));
    }
    let albums = library.albums(Format::Playlist).unwrap();
    let found = |typed, how| {
        find(&albums, Format::Playlist, typed, how).map(|it| it.name()).map_err(|it| it.reason())
    };
    assert_eq!(found("CAFE\u{301}  noir", Match::Whole).unwrap(), "Café Noir");
    assert_eq!(found("गीत", Match::Partial).unwrap(), "रात का गीत");
    assert_eq!(found("café", Match::Partial), Err(Reason::AmbiguousName));
    assert_eq!(found("noir", Match::Whole), Err(Reason::UnknownAlbum));
}

#[test]
fn fuzz_a_manifest_is_an_album_within_bounds_or_a_named_problem() {
    let ours = serde_json::json!({
        "version": 1, "id": "0a0b0c", "format": "podcast", "total": 2, "tags": { "name": "News" },
        "parts": [{ "index": 1, "file": "001.mp3", "status": "ready", "title": "One", "duration_ms": 900,
                    "loudness_lufs": -14.5, "peak": 0.8 }],
    });
    let samples = vec![serde_json::from_str(OF_PUNT_VOX).unwrap(), ours];
    vox_fuzz::check((vox_fuzz::json(samples), vox_fuzz::text([OF_PUNT_VOX])), |(json, text)| {
        let (_root, library) = library(&[("a", &json.to_string()), ("b", &text)]);
        let scan = library.scan().unwrap();
        assert!(scan.problems.iter().all(|problem| problem.reason() == Reason::AlbumDamaged));
        for album in scan.albums {
            let wire = album.to_wire();
            assert!(
                wire.total <= 999
                    && wire.ready as usize + album.missing().len() == wire.total as usize
            );
            assert!(album.ready().filter_map(Part::gain).all(|gain| (0.0..100.0).contains(&gain)));
            assert_eq!(library.update(&album, |_, _| Ok(())).unwrap().reread().to_wire(), wire);
        }
    });
}
