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

#[test]
fn an_odd_word_stays_one_word() {
    let unit = Unit::new("link me@box", "100%", "/a b/$x%h/vox".as_ref()).unwrap();
    let unit = unit.arguments([r#"say "$HOME" \ <&>"#, ";"]).unwrap();
    assert_eq!(unit.name(), "link_me_box");
    let command = r#"ExecStart="/a b/$x%%h/vox" "say \"$$HOME\" \\ <&>" ";""#;
    assert!(Manager::Systemd.render(&unit).lines().any(|line| line == command));
    let word = r#"<string>say "$HOME" \ &lt;&amp;&gt;</string>"#;
    assert!(Manager::Launchd.render(&unit).contains(word));
    let quoted = Unit::new("voxd", "", "/o'brien/$x/voxd".as_ref()).unwrap();
    let command = r#"ExecStart="/usr/bin/env" "/o'brien/$$x/voxd""#;
    assert!(Manager::Systemd.render(&quoted).lines().any(|line| line == command));
    assert!(unit.arguments(["one\nExecStartPre=two"]).is_err());
}
