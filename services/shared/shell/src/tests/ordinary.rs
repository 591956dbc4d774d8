use super::{check, read_in};
use crate::Approval;

pub(super) const ROWS: &[(&str, &str)] = &[
    (
        "go test ./internal/strategy/... -run 'TestA|TestB' -count=1 2>&1 | tail -5",
        "run the Go tests in strategy",
    ),
    ("cd web && npm test -- --run", "run the tests in web"),
    ("timeout 60 cargo test -p core -- --nocapture", "run the Rust tests"),
    ("uv run pytest tests/test_cart.py -x -q", "run the Python tests in test cart dot py"),
    ("python3 -m mypy src", "check the types in src"),
    ("source .venv/bin/activate && pytest", "run the Python tests"),
    ("npx vitest run", "run the tests"),
    ("bundle exec rspec", "run the tests"),
    ("./gradlew build", "run gradle build"),
    ("mise run test:unit", "run the test unit task"),
    ("make -j4 check", "run make check"),
    ("CI=1 pnpm lint", "run pnpm lint"),
    ("MODE=fast npm run build", "set mode to fast and run the build script"),
    ("npm ci", "install the dependencies"),
    (
        "git add a.rs b.rs c.rs && git commit -m \"$(cat <<'EOF'\nDon't (ever) `rm -rf` it; pass\nEOF\n)\" && git push origin",
        "stage 3 files, commit, and push to origin",
    ),
    ("git push -u origin $(git branch --show-current)", "push the current branch to origin"),
    ("git checkout main", "switch to main"),
    ("git checkout -b fix-login", "start the branch fix login"),
    ("git -C /work/shop --no-pager log --oneline -5", "read the git log"),
    ("echo '--- status ---'; git status --short", "check the git status"),
    ("grep -rn \"rm -rf\" src | sort | uniq -c", "search in src"),
    ("sed -n '10,20p' src/main.rs", "read main dot rs"),
    ("awk -F, '{print $1}' prices.csv", "read prices dot csv"),
    ("find src -name '*.rs' -type f", "look for files in src"),
    ("cat .github/workflows/ci.yml", "read ci dot yml"),
    (
        "gh api repos/acme/shop/pulls/12/comments --jq '.[].body'",
        "read comments on pull request 12",
    ),
    ("gh pr checks 12", "look at pull request 12"),
    ("kubectl -n web get pods", "look at the cluster"),
    ("docker compose up -d", "start the containers"),
    ("curl -s http://localhost:3000/health | jq .", "fetch a page from localhost"),
    ("ls; pwd; date; git status", "list the files and look at some more"),
    ("echo done # && rm -rf src", "run a command that changes nothing"),
    ("echo hello > greeting.txt", "write to greeting dot txt"),
    ("mv notes.txt todo.txt", "move notes dot txt to todo dot txt"),
    (
        "chmod +x scripts/seed.sh && scripts/seed.sh small",
        "make seed dot sh executable and run seed dot sh with small",
    ),
    (
        "find src -name '*.rs' | head -9 | xargs grep -n todo",
        "look for files in src and search in the dot rs files",
    ),
    (
        "find src -name '*.rs' -exec wc -l {} +",
        "count the lines of the dot rs files and look for files in src",
    ),
    ("git diff $(git merge-base HEAD main)", "look at the git diff"),
    ("cd \"$(git rev-parse --show-toplevel)\" && ls", "list the files"),
    ("PYTHONPATH=/work/shop/src:. pytest", "run the Python tests"),
    ("RUSTFLAGS='-D warnings' cargo +nightly check", "check the Rust code"),
    ("npx prettier --write 'src/*.{ts,tsx}'", "format the dot ts and dot tsx files"),
    (
        "npm test > test.log; npm run lint",
        "write to test dot log, run the tests, and run the lint script",
    ),
    ("cp notes.txt src", "copy notes dot txt to src"),
    ("mv src/a.rs web/a.rs", "move A dot rs to web"),
    ("docker-compose up -d", "start the containers"),
    ("node -v", "show the version of node"),
    ("./ls", "run the file ls"),
    ("tracker show 12 --json", "run tracker show 12 dash dash json"),
    ("cargo test --shiny", "run the Rust tests with dash dash shiny"),
    ("git show 3f2a9c81be04", "look at the git history"),
    ("git cherry-pick 3f2a9c81be04", "cherry pick a hash"),
    ("dir=src; bash -c 'ls web'; ls $dir", "list the files in web and list the files in src"),
    ("cd src; cat ../notes.txt", "read notes dot txt"),
];

#[test]
fn an_ordinary_command_takes_a_yes() {
    let rows: Vec<_> = ROWS.iter().map(|(command, wish)| (*command, *wish, "")).collect();
    check(&rows, |_| Approval::Yes);
}

#[test]
fn paths_start_from_where_the_shell_stands() {
    assert_eq!(read_in("web", "rm -r *").wish, "delete everything in web");
    assert_eq!(read_in("web", "cat ../notes.txt").approval, Approval::Yes);
    assert_eq!(
        read_in("shared", "make").wish,
        "work in shared under srv outside the repo and run make"
    );
}
