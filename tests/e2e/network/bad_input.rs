//! Each mistake gets a sentence that says what to do.

use std::io::Write;
use std::net::TcpListener;

use vox_rig::network::{Network, Sshd};
use vox_rig::{Finished, Home, Run, built};

use super::tls::{listen_again, listening, point};
use super::{headless, token};
use crate::SHORT;

fn say_with(dev_box: &mut Home, port: u16, token: &str) -> Finished {
    point(dev_box, "127.0.0.1", port, token);
    dev_box.run(&["--json", "say", SHORT])
}

#[test]
fn a_token_that_is_wrong_cut_short_or_too_narrow() {
    let ((laptop, port), mut dev_box) = (listening(&[]), headless());
    let good = token(&laptop, &[]);
    let wrong = format!("vox1_AAAAAAAA{}", &good[13..]);
    for bad in [&wrong, &good[..60], &laptop.token()] {
        say_with(&mut dev_box, port, bad).exits(1).mentions("BAD_TOKEN").mentions("vox pair");
    }
    let narrow = token(&laptop, &["--scope", "mic,programs"]);
    say_with(&mut dev_box, port, &narrow).exits(1).mentions("vox pair --scope audio");
    laptop.assert_silent();
    assert!(!(laptop.log() + &dev_box.log()).contains("vox1_"));

    laptop.run(&["pair", "--scope", "everything"]).exits(2).mentions("audio");
    laptop.run(&["pair", "--name", "../up"]).exits(1).mentions("cannot name a box");
    laptop.run(&["tokens", "revoke", "nobody"]).exits(1).mentions("vox tokens");
}

#[test]
fn a_changed_certificate_is_refused_until_paired_again() {
    let ((mut laptop, _), mut dev_box) = (listening(&[]), headless());
    let old = token(&laptop, &[]);
    let request = "req -x509 -newkey rsa:2048 -nodes -subj /CN=laptop -keyout own.key -out own.pem";
    laptop.command("openssl").args(request.split(' ')).run().ok();
    let port = listen_again(&mut laptop, &["--tls-cert", "own.pem", "--tls-key", "own.key"]);
    say_with(&mut dev_box, port, &old)
        .exits(1)
        .mentions("CERTIFICATE_CHANGED")
        .mentions("vox pair");
    laptop.assert_silent();
    say_with(&mut dev_box, port, &token(&laptop, &[])).ok();
    laptop.assert_heard(SHORT);
}

#[test]
fn a_taken_port_a_bad_certificate_and_an_older_daemon() {
    let (laptop, mut dev_box) = (headless(), headless());
    let other = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = other.local_addr().unwrap();
    let voxd = || laptop.command(built("voxd"));
    voxd()
        .env("VOXD_BIND", address.to_string())
        .run()
        .exits(1)
        .mentions("is taken")
        .mentions("--listen");
    voxd().args(["--listen", "a b"]).run().exits(1).mentions("HOST:PORT");
    laptop.write("empty.pem", "");
    let files = ["--listen", "127.0.0.1:0", "--tls-cert", "empty.pem", "--tls-key", "empty.pem"];
    voxd().args(files).run().exits(1).mentions("empty.pem cannot be used");

    let answering = std::thread::spawn(move || {
        let (mut connection, _) = other.accept().unwrap();
        connection.write_all(b"HTTP/1.1 400 Bad Request\r\n\r\n").unwrap();
        connection
    });
    say_with(&mut dev_box, address.port(), &token(&laptop, &[]))
        .exits(1)
        .mentions("VERSION_MISMATCH");
    answering.join().unwrap();
}

#[test]
fn a_host_that_cannot_be_linked() {
    let (laptop, dev_box, network) = (headless(), headless(), Network::start());
    let sshd = Sshd::start(&network.dev_box, &dev_box, 22022, 22022);
    let run = |arguments: &[&str]| network.laptop.runs(&laptop.vox(arguments)).run().exits(1);
    run(&["link", "-oBatchMode=yes"]).mentions("is not a host name");
    run(&["link", "--", "-v"]).mentions("is not a host name");
    run(&[&sshd.link(&[])[..], &["-p", "1"]].concat()).mentions("Connection refused");

    let newer = r#"echo '@vox-link {"say":"hello","protocol":99,"release":"9.0.0","folder":"/"}'"#;
    for (vox, advice) in [("exit 2", "Install this release"), (newer, "has Vox 9.0.0")] {
        dev_box.script(".cargo/bin/vox", vox);
        run(&sshd.link(&[])).mentions(advice);
    }
    dev_box.script(".cargo/bin/vox", "exec no-such-vox");
    run(&sshd.link(&[])).mentions("There is no `vox` on devbox");
    assert_eq!(laptop.json(&["tokens"])["tokens"], serde_json::json!([]));
}
