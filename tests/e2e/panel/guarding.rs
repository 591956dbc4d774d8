//! Who is let in, and who can learn the link.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpListener;
use std::os::unix::fs::PermissionsExt;

use vox_rig::{Browser, Home, Panel, wait};

fn answer(panel: &Panel, line: &str, headers: &[&str], body: &str) -> String {
    let mut answer = String::new();
    let _ = panel.request(line, headers, body).read_to_string(&mut answer);
    answer
}

#[test]
fn requests_without_the_secret_or_from_elsewhere_are_refused_and_logged() {
    let home = Home::without_speaker();
    home.run(&["log", "debug"]).ok();
    let panel = Panel::start(&home, &home.path(""));
    let (secret, json) = (panel.secret(), "Content-Type: application/json");
    let page = answer(&panel, &format!("GET /{secret}/"), &[], "");
    assert!(page.starts_with("HTTP/1.1 200") && page.contains("<title>Vox"), "{page}");
    assert!(page.contains("default-src 'none'") && !page.contains("unsafe"), "{page}");
    assert!(!page.to_lowercase().contains("set-cookie"));

    let (act, snooze) = (format!("POST /{secret}/do"), r#"{"do":"snooze","minutes":5}"#);
    let refused: [(&str, &[&str]); 8] = [
        ("GET /", &[]),
        ("GET /wrong/key", &[]),
        ("GET /wrong/updates", &[]),
        (&format!("GET /{}/", &secret[1..]), &[]),
        ("POST /wrong/do", &[json]),
        (&act, &[json, "Host: panel.example"]),
        (&act, &[json, "Origin: http://panel.example"]),
        (&act, &[json, "Origin: http://127.0.0.1:1"]),
    ];
    for (line, headers) in refused {
        let answer =
            answer(&panel, line, headers, if line.starts_with("POST") { snooze } else { "" });
        assert!(answer.starts_with("HTTP/1.1 403") && !answer.contains(secret), "{line}: {answer}");
    }
    assert_eq!(home.log().matches("[panel] refused").count(), refused.len());
    assert!(!home.log().contains(&secret[1..]));
    assert!(home.json(&["status"])["quiet_until"].is_null());

    for line in ["GET /page/key", "GET /page/updates", "POST /page/do", "POST /page/record"] {
        assert!(answer(&panel, line, &[json], snooze).starts_with("HTTP/1.1 40"), "{line}");
    }

    for body in ["", "[", r#"{"do":"format"}"#, r#"{"do":"snooze","minutes":-1}"#] {
        assert!(answer(&panel, &act, &[json], body).contains("BAD_REQUEST"), "{body}");
    }
    let huge = format!(r#"{{"do":"send","waiter":0,"text":"{}"}}"#, "a".repeat(2 << 20));
    assert!(answer(&panel, &act, &[json], &huge).contains("limit of 2 MiB"));
    answer(&panel, &act, &[json], snooze);
    assert!(home.json(&["status"])["quiet_until"].is_string());

    let sockets = ["tcp", "tcp6"].map(|table| fs_err::read_to_string(format!("/proc/net/{table}")));
    let port = format!(":{:04X}", panel.port());
    let rows = sockets.iter().flatten().flat_map(|table| table.lines());
    let listening: Vec<&str> = (rows.map(|row| row.split_whitespace().collect::<Vec<_>>()))
        .filter_map(|row| (row[1].ends_with(&port) && row[3] == "0A").then(|| row[1]))
        .collect();
    assert_eq!(listening, [format!("0100007F{port}")]);
}

#[test]
fn many_refusals_take_few_lines_of_the_log() {
    let home = Home::without_speaker();
    let panel = Panel::start(&home, &home.path(""));
    for _ in 0..100 {
        assert!(answer(&panel, "GET /", &[], "").starts_with("HTTP/1.1 403"));
    }
    let log = home.log();
    // On a slow machine they may reach into a second minute.
    assert!((10..=20).contains(&log.matches("[panel] refused").count()), "{log}");
    assert!(log.contains("logs no more this minute"), "{log}");
    assert!(answer(&panel, &format!("GET /{}/", panel.secret()), &[], "").contains("<title>Vox"));
}

#[test]
fn a_second_panel_opens_the_first_and_no_command_line_holds_the_secret() {
    let mut home = Home::without_speaker();
    home.script("xdg-open", r#"echo "$@" >"$HOME/opened""#);
    home.put_first_on_path(&home.path(""));
    let first = Panel::start(&home, &home.path(""));
    home.run(&["panel"]).ok().mentions(&first.url).mentions("ssh -L");
    home.run(&["--json", "panel", "--port", "1"]).exits(1).mentions("ALREADY_RUNNING");
    assert!(!home.path("opened").exists());

    home.set("DISPLAY", ":made-up");
    assert_eq!(home.json(&["panel"])["url"], first.url);
    let opened = wait::for_value("the browser", || {
        fs_err::read_to_string(home.path("opened")).ok().filter(|it| it.ends_with('\n'))
    });
    assert!(!opened.contains(first.secret()));
    assert!(fs_err::read_to_string(opened.trim()).unwrap().contains(&first.url));
    for file in [opened.trim().into(), home.vox_path("run/panel.json")] {
        assert_eq!(file.metadata().unwrap().permissions().mode() & 0o777, 0o600);
    }

    let (port, secret) = (first.port(), first.secret().to_owned());
    drop(first);
    let _taken = TcpListener::bind(("127.0.0.1", port)).unwrap();
    home.run(&["--json", "panel", "--port", &port.to_string()]).exits(1).mentions("PORT_TAKEN");
    let moved = Panel::start_with(&home, &home.path(""), &["--no-open"]);
    assert!(moved.port() != port && moved.secret() != secret);
}

#[test]
fn a_reload_works_and_gives_whoever_has_taken_the_port_nothing() {
    let home = Home::without_speaker();
    let first = Panel::start(&home, &home.path(""));
    let (port, secret) = (first.port(), first.secret().to_owned());
    let browser = Browser::open(&home, &format!("{}#settings", first.url));
    browser.see(".setting");
    browser.step(&["reload"]);
    browser.see(".setting");
    assert_eq!(browser.evaluate("location.href"), format!("http://127.0.0.1:{port}/#settings"));
    browser.assert_no_complaints();

    drop(first);
    browser.see(".banner:has-text('cannot be reached')");
    let stranger = TcpListener::bind(("127.0.0.1", port)).unwrap();
    let listening = std::thread::spawn(move || {
        for mut visitor in stranger.incoming().flatten() {
            let lines = BufReader::new(&visitor).lines().map_while(Result::ok);
            let asked: Vec<String> = lines.take_while(|line| !line.is_empty()).collect();
            let _ = visitor.write_all(b"HTTP/1.1 200 OK\r\ncontent-type: text/html\r\n\r\nmine");
            if asked.first().is_some_and(|line| line.starts_with("GET / ")) {
                return asked.concat();
            }
        }
        unreachable!()
    });
    browser.step(&["reload"]);
    assert!(!listening.join().unwrap().contains(&secret));
    let stored = "JSON.stringify([location.hash, sessionStorage, localStorage, document.cookie])";
    assert_eq!(browser.evaluate(stored), r##"["#settings",{},{},""]"##);

    // A bookmark of the link would have told it the secret.
    let second = Panel::start_with(&home, &home.path(""), &["--no-open"]);
    assert_eq!(second.port(), port);
    assert!(answer(&second, &format!("GET /{secret}/key"), &[], "").starts_with("HTTP/1.1 403"));
}
