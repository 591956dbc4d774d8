use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::redact;

/// Keys are put together at run time so that no scanner finds one in the source.
fn key(prefix: &str, alphabet: &str, length: usize) -> String {
    let letters: Vec<char> = alphabet.chars().collect();
    let body = (0..length).map(|i| letters[(i * 37 + i * i * 5 + 3) % letters.len()]);
    prefix.chars().chain(body).collect()
}

const MIXED: &str = "aB1cD2eF3gH4iJ5kL6mN7oP8qR9sT0uVwXyZAbCdEfGhIjKlMnOpQrStUvWxY";

fn keys() -> Vec<String> {
    vec![
        key("sk-", MIXED, 48),
        key("sk-proj-", MIXED, 80),
        key("sk-ant-api03-", MIXED, 90),
        key("sk_", "0123456789abcdef0", 48),
        key("sk_live_", MIXED, 24),
        key("whsec_", MIXED, 32),
        key("AKIA", "ABCDEFGHIJKLMNOP234", 16),
        key("ghp_", "a", 36),
        key("github_pat_", MIXED, 60),
        key("glpat-", MIXED, 20),
        key("xoxb-", "0123456789-", 40),
        key("hooks.slack.com/services/T01/B02/", MIXED, 24),
        key("AIza", MIXED, 35),
        key("ya29.", MIXED, 40),
        key("npm_", MIXED, 36),
        key("hf_", "abcdefghijk", 34),
        key("pypi-AgE", MIXED, 50),
        [key("SG.", MIXED, 22), key("", MIXED, 43)].join("."),
        [key("eyJ", MIXED, 17), key("eyJ", MIXED, 30), key("", MIXED, 43)].join("."),
    ]
}

#[test]
fn keys_go_whole() {
    let aws_secret = [key("", MIXED, 13), key("", MIXED, 26)].join("/");
    for key in keys().into_iter().chain([aws_secret, key("", MIXED, 43) + "="]) {
        assert_eq!(redact(&format!("Use {key}. Then go.")), "Use a secret. Then go.", "{key}");
    }
}

#[test]
fn a_split_key_goes_whole() {
    for splitter in ["\u{200b}", "\x1b[1m", "**", "`", "\u{ad}"] {
        for at in [2, 10, 30] {
            let mut key = key("ghp_", MIXED, 36);
            key.insert_str(at, splitter);
            assert_eq!(redact(&format!("Use {key} now")), "Use a secret now");
        }
    }
}

#[test]
fn private_key_blocks_go_even_unterminated() {
    let edge = |edge| format!("-----{edge} RSA PRIVATE {}-----", "KEY");
    let open = format!("Here:\n{}\nabc\ndef", edge("BEGIN"));
    assert_eq!(redact(&open), "Here:\na secret");
    assert_eq!(redact(&format!("{open}\n{}\nBye", edge("END"))), "Here:\na secret\nBye");
}

#[test]
fn named_values_go() {
    for template in [
        "password=@@ in the file",
        "DB_PASS=@@",
        "export API_KEY='@@'",
        r#"{"clientSecret":"@@","a":1}"#,
        r#"{\"password\": \"@@\"}"#,
        "token: @@",
        "password:\n  @@",
        "**Password:** `@@`",
        "**API key**: **@@**",
        "The password is @@.",
        "The password for the admin is now @@, sorry",
        "I set the password to @@.",
        "Log in with password @@ today",
        "run --password @@ --fast",
        "run --api-key=@@",
        "curl -u @@",
        "Authorization: Basic @@",
        "-H \"Authorization: Bearer @@\"",
        "Send Bearer @@ along",
        "https://example.com/?access_token=@@&page=2",
        "postgres://@@@db/app",
    ] {
        let fill = |value| template.replacen("@@", value, 1);
        assert_eq!(redact(&fill("me:horse-42")), fill("a secret"));
    }
}

#[test]
fn passwords_may_be_words_or_phrases() {
    for (text, expected) in [
        ("password=\"open \\\" sesame\" ok", "password=\"a secret\" ok"),
        ("the password is swordfish for now", "the password is a secret for now"),
        ("passphrase: purple horse battery staple", "passphrase: a secret"),
        ("the password is correct-horse", "the password is a secret"),
        ("client_secret: plainword", "client_secret: a secret"),
        ("The API key is `plainword`.", "The API key is `a secret`."),
        ("redis://:p@ss@host", "redis://a secret@host"),
    ] {
        assert_eq!(redact(text), expected);
    }
}

#[test]
fn commands_logins_and_short_labels_lose_their_secret() {
    for (template, secret) in [
        ("mysql -u root -p@@ app", "S3cretPw"),
        ("Run `mysqldump -h db \\\n  -p'@@' app`", "two words"),
        ("sshpass -p @@ ssh -p 22 box", "hunter2"),
        ("redis-cli -a @@ ping", "s3cretpw"),
        ("docker login -u me -p @@", "swordfish"),
        ("curl -u @@", "user:pw"),
        ("`curl -s -u @@ localhost`", "admin:admin"),
        ("curl -u@@ localhost", "me:1234"),
        ("Username: admin, pass: @@", "hunter2"),
        ("user=bob pw=@@", "swordfish"),
        ("openssl enc -pass pass:@@ -in a", "hunter2"),
        ("pass: @@", "hunter2"),
        ("Login with **admin** / **@@**", "Passw0rd!"),
        ("Sign in as `a@example.com` / `@@`.", "swordfish"),
        ("Default credentials: admin/@@", "admin"),
        ("The PIN is @@", "4821"),
        ("Your verification code is @@.", "482193"),
        ("secret: @@", "plainword"),
        ("webhook_secret: @@", "plainword"),
    ] {
        let fill = |value| template.replacen("@@", value, 1);
        assert_eq!(redact(&fill(secret)), fill("a secret"));
    }
}

#[test]
fn a_password_goes_however_it_is_handed_over() {
    for template in [
        "echo X | sudo -S apt update",
        "echo 'X' | sudo -kS true",
        "printf '%s' \"X\" | docker login -u me --password-stdin",
        "echo -n X | gh secret set DEPLOY",
        "echo \"root:X\" | sudo chpasswd",
        "sudo -S whoami <<< 'X'",
        "gh secret set DEPLOY --body X",
        "gh secret set DEPLOY --body=X",
        "gh secret set DEPLOY -b\"X\"",
        "CREATE USER app IDENTIFIED BY 'X';",
        "alter user app identified with caching_sha2_password by \"X\"",
        "CREATE USER app IDENTIFIED BY X;",
        "SET PASSWORD = PASSWORD('X')",
        "htpasswd -b users.db app X",
        "htpasswd -nbB app 'X'",
        "keytool -list -storepass X -keypass X",
        "smbclient //nas/share -U app%X",
        "https://maps.example.com/api?q=1&key=X&zoom=2",
        "| User | Password |\n|---|---|\n| app | X |\n| ops | `X` |",
        " name | password \n------+---------\n app  | X",
        "user,password,role\r\napp,X,admin\r\n",
        "USER    PASSWORD      ROLE\napp     X   admin",
        "| Password | X |",
        "aws_secret_access_key: a/b.X",
        "Access key ID,Secret access key\nanother,X",
        "Das Passwort ist X.",
        "Das Datenbankpasswort für den Server lautet: X",
        "Le mot de passe est X",
        "La contraseña es \"X\" y ya está.",
        "Пароль: X",
        "htpasswd -bB -C 10 users app X",
        "htpasswd -nbBC 10 app X",
        "echo X | /usr/bin/sudo -S ls",
        "echo X \\\n  | docker login --password-stdin",
        "echo X |\n  docker login --password-stdin",
        "chpasswd <<'EOF'\napp:X\nEOF",
        "yes X | passwd app",
        "redis-cli AUTH X",
        "sqlplus scott/X@orcl",
        "user.set_password(\"X\")",
        "Le mot de passe est « X ».",
        "name,password\n\"Doe, Jo\",X",
        "数据库密码是X。",
        "パスワードはXです",
    ] {
        for secret in ["Tr0ub4dor-77", "quincetorte"] {
            let redacted = redact(&template.replace('X', secret)).into_owned();
            assert!(!redacted.contains(secret) && redacted.contains("a secret"), "{redacted}");
            assert_eq!(redact(&redacted), redacted);
        }
    }
}

#[test]
fn talk_of_passwords_stays() {
    for text in [
        "echo hello | sudo tee /etc/motd",
        "echo $PASSWORD | docker login --password-stdin",
        "echo done | grep secret",
        "The fault was identified by running the tests.",
        "Use htpasswd to add a user.",
        "https://example.com/?key=name",
        "| Token | Comes from |\n|---|---|\n| paired | `vox pair` |",
        "| Password | Notes |\n|---|---|\n| required | none |",
        "Das Passwort ist falsch.",
        "Das Passwort ist jetzt in der Datei.",
        "Le mot de passe est trop court.",
        "密码是错误的。",
        "密码是 bcrypt 哈希的",
        "Das Passwort ist Teil der Konfiguration.",
        "Das Passwort ist optional.",
        "fn login(\n  user,\n  password,\n  remember_me,\n)",
        "I added username, password, and email fields.\nThen build, migrate, restart",
        "Rows are identified by \"name\" alone.",
        "Use wpa_passphrase to generate the config.",
        "echo y | gcloud auth login",
    ] {
        assert_eq!(redact(text), text);
    }
    assert_eq!(
        redact("Ich habe das Passwort auf Quince77 gesetzt."),
        "Ich habe das Passwort auf a secret gesetzt."
    );
}

#[test]
fn a_command_that_prints_a_secret_is_known() {
    for (command, prints) in [
        ("pass show work/db", true),
        ("cd app && /usr/bin/op read op://a/b | head -1", true),
        ("kubectl -n shop get secret db -o yaml", true),
        ("echo \"$DB_PASSWORD\"", true),
        ("printenv GITHUB_TOKEN", true),
        ("echo $HOME; kubectl get pods", false),
        ("git commit -m 'make the tests pass'", false),
    ] {
        assert_eq!(crate::prints_secret(command), prints, "{command}");
    }
}

#[test]
fn ordinary_text_stays() {
    for text in [
        "tests pass: 14",
        "pass: 14, fail: 0, first pass: 120ms, --- PASS: TestV2Parse",
        "mysql -u root -p app; mkdir -p a/b",
        "sshpass -f file ssh -p 2222 box",
        "docker run mysql -p3306:3306",
        "the redis-cli -a flag, redis-cli -a $PASSWORD, curl -u admin",
        "Login with **Google** / **GitHub**",
        "Log in with SAML / OAuth2",
        "credentials in conf/v2.json",
        "Pin to 2024, as LED_PIN=13 and the exit code is 1234",
        "Here is the secret: patience. Missing secret: DATABASE_URL",
        "the token expired",
        "password reset flow",
        "max_tokens=4096",
        "token: refresh logic",
        "The password is incorrect, and the token is short-lived.",
        "The password is case-sensitive. Use the --password flag.",
        "Unexpected token: `}` in token::Kind",
        "password: String, token = lexer.next(), API_KEY=$API_KEY",
        "a bearer token in the Authorization header",
        "PWD=/home/me key=value sort key: name",
        "9fceb02d0ae598e95dc970b74767f19372d61af8",
        "task-9fceb02d0ae598e95dc970b74767f19372d61af8",
        "550e8400-e29b-41d4-a716-446655440000",
        "target/x86_64-unknown-linux-gnu/debug/deps/libserde-9fceb02d0ae598e9.rlib",
        "src/main/java/com/example/OAuth2AuthorizationServerConfiguration.java",
        "getUserByIdOrNullFromV2ApiIfNotInDb XMLHttpRequestURLConnectionHTTPSHandler",
        "npm_config_user_agent hf_hub_download sk-learn-compatible-estimator",
        "ssh://git@example.com/repo https://example.com:8080/@scope/name",
        "docker run -u 1000:1000",
        "token = self.token; password = os.environ",
    ] {
        assert_eq!(redact(text), text);
    }
}

fn noise() -> impl Strategy<Value = String> {
    let piece = prop_oneof![
        "\\PC{0,4}",
        "[ -~\n]{0,4}",
        "password|token|Bearer | is |=|: |\"|`|\\*\\*|://|@|sk-|\x1b\\[|\u{200b}|abc123| ",
    ];
    prop::collection::vec(piece, 0..10).prop_map(|pieces| pieces.concat())
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        cases: 1000,
        ..ProptestConfig::default()
    })]

    #[test]
    fn a_planted_key_never_survives(before in noise(), key in prop::sample::select(keys()), after in noise()) {
        let text = format!("{before}{key}{after}");
        prop_assert!(!redact(&text).contains(&key[key.len() - 10..]));
    }

    #[test]
    fn a_second_pass_changes_nothing(text in noise()) {
        let once = redact(&text);
        prop_assert_eq!(&redact(&once), &once);
    }
}
