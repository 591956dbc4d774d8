//! The audio cache.

use vox_rig::Rig;

use crate::SHORT;

on_a_steady_rig!(
    the_same_request_is_served_from_it_until_it_is_cleared,
    a_damaged_file_is_replaced_and_never_played,
);

fn is_cached(rig: &Rig, flags: &[&str]) -> bool {
    let said = rig.json(&[&["say", "--once", "0", SHORT], flags].concat());
    assert_eq!(said["delivery"], "heard");
    said["cached"].as_bool().unwrap()
}

fn the_same_request_is_served_from_it_until_it_is_cleared(rig: Rig) {
    assert!(!is_cached(&rig, &[]));
    let first = rig.ear.take();
    assert!(is_cached(&rig, &[]));
    rig.ear.take().assert_like(&first);
    assert!(!is_cached(&rig, &["--rate", "300"]));

    assert_eq!(rig.json(&["cache", "status"])["entries"], 2);
    assert_eq!(rig.json(&["cache", "clear"])["cleared"], 2);
    assert_eq!(rig.json(&["cache", "status"])["size_bytes"], 0);
    assert!(!is_cached(&rig, &["--rate", "300"]));
}

fn a_damaged_file_is_replaced_and_never_played(rig: Rig) {
    let expected = rig.rendering(SHORT);
    let [file] = &rig.vox_files("cache")[..] else { panic!("{:?}", rig.vox_files("cache")) };
    let mut bytes = fs_err::read(file).unwrap();
    let length = bytes.len();
    bytes[length / 4..length / 2].fill(0x55);
    fs_err::write(file, bytes).unwrap();

    assert!(!is_cached(&rig, &[]));
    rig.ear.take().assert_like(&expected);
    assert!(is_cached(&rig, &[]));
}
