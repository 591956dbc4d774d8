use std::collections::BTreeMap;
use std::path::PathBuf;

use super::*;

/// Set `VOX_TEST_REWRITE=1` to write them afresh.
#[test]
fn the_files_in_deploy_are_those_that_install_writes() {
    let deploy = Path::new(env!("CARGO_MANIFEST_DIR")).join("../deploy");
    for (manager, folder) in [(Manager::Systemd, "systemd"), (Manager::Launchd, "launchd")] {
        let folder = deploy.join(folder);
        let expected: BTreeMap<PathBuf, String> = Part::every()
            .map(|part| {
                let unit = part.unit("/usr/local/bin/voxd".as_ref()).unwrap();
                (folder.join(manager.file(unit.name()).file_name().unwrap()), manager.render(&unit))
            })
            .collect();
        if std::env::var_os("VOX_TEST_REWRITE").is_some() {
            expected.iter().for_each(|(path, text)| fs_err::write(path, text).unwrap());
        }
        let paths = fs_err::read_dir(&folder).unwrap().map(|file| file.unwrap().path());
        let found = paths.map(|path| (path.clone(), fs_err::read_to_string(path).unwrap()));
        assert_eq!(found.collect::<BTreeMap<_, _>>(), expected, "set VOX_TEST_REWRITE=1");
    }
}
