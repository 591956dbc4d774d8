//! Programs that run another program.

use crate::danger::Danger;
use crate::options::split_leading;
use crate::parse::is_number;
use crate::paths::Access;
use crate::reader::Reader;
use crate::reasons::{FED, NOT_KNOWN, RUNS_MORE};
use crate::word::{Word, joined};
use crate::{found, has};

/// Each with its harmless flags, its harmless options that take a value, and how many operands
/// stand before the program.
const PLAIN: [(&str, &str, &str, usize); 15] = [
    ("time", "-p -v -l", "", 0),
    ("timeout gtimeout", "--foreground --preserve-status", "-s -k --signal --kill-after", 1),
    ("nice", "", "-n", 0),
    ("nohup setsid caffeinate", "", "", 0),
    ("command exec", "", "", 0),
    ("stdbuf", "-oL -eL -o0", "", 0),
    ("env cross-env", "-i", "-u", 0),
    ("busybox", "", "", 0),
    ("uv:run", "-q --quiet --frozen --locked --no-sync --all-extras", "--extra --group", 0),
    ("poetry:run pipenv:run pdm:run", "", "", 0),
    ("bundle:exec", "", "", 0),
    ("pnpm:exec yarn:exec", "", "", 0),
    ("mise:exec mise:x", "", "", 0),
    ("xvfb-run", "-a", "", 0),
    ("watch", "", "-n", 0),
];
const SUDO_VALUED: &str = "-u -g -h -p -C -D -R -T -U --user --group";
const XARGS_VALUED: &str = "-I -n -P -L -d -s -E -a";

impl Reader<'_> {
    pub(super) fn wrapper(&mut self, name: &str, given: &[Word]) -> bool {
        let first = given.first().map_or("", |word| word.text.as_str());
        let both = format!("{name}:{first}");
        match (name, first) {
            ("command", "-v" | "-V") => return self.listed("which", &given[1..]),
            ("env", "") => self.warn(Danger::Secrets, "show every variable"),
            ("sudo" | "doas" | "pkexec", _) => {
                let (options, rest) = split_leading(given, SUDO_VALUED);
                if !options.is_empty() || rest.is_empty() {
                    self.screen(RUNS_MORE);
                }
                self.warn_of(Danger::Root);
                self.wrapped(rest);
            }
            ("xargs", _) => self.xargs(given),
            ("npx" | "pnpx" | "bunx" | "uvx", _) => self.package(name, given),
            _ if has("pnpm:dlx yarn:dlx pipx:run npm:exec npm:x bun:x", &both) => {
                self.package(name, &given[1..]);
            }
            ("go", "run")
                if given.iter().any(|word| word.text.contains('@'))
                    || is_go_module(&given[1..]) =>
            {
                self.package(name, &given[1..]);
            }
            // A toolchain changes nothing of what is said.
            ("cargo", "+stable" | "+beta" | "+nightly") => return self.listed(name, &given[1..]),
            ("docker-compose", _) => {
                return self.listed("docker", &[&[Word::plain("compose")], given].concat());
            }
            // After options, the tables could take what follows for the name of a script.
            ("npm" | "pnpm" | "yarn" | "bun", _)
                if first != "exec" && given.iter().any(|it| has("exec dlx", &it.text)) =>
            {
                self.screen(RUNS_MORE);
                return false;
            }
            ("pnpm" | "yarn", _)
                if has("vitest jest tsc eslint prettier playwright biome", first) =>
            {
                self.wrapped(given);
            }
            _ => {
                let by = |key: &str| PLAIN.iter().find(|row| has(row.0, key));
                let (row, given) = match (by(name), by(&both)) {
                    (Some(row), _) => (row, given),
                    (_, Some(row)) => (row, &given[1..]),
                    _ => return false,
                };
                self.plain_wrapper(name, row, given);
            }
        }
        true
    }

    fn plain_wrapper(&mut self, name: &str, row: &(&str, &str, &str, usize), given: &[Word]) {
        let (_, flags, valued, operands) = *row;
        let (options, rest) = split_leading(given, valued);
        let is_listed = |text: &str| has(flags, text) || has(valued, text) || text == "--";
        if options.iter().any(|it| it.text.starts_with('-') && !is_listed(&it.text)) {
            self.screen(RUNS_MORE);
        }
        let (before, rest) = rest.split_at(operands.min(rest.len()));
        if options.iter().chain(before).any(|word| word.may_split) {
            self.screen(NOT_KNOWN);
        }
        match name {
            // It hands its words to a shell.
            "watch" => {
                self.apart(|reader| reader.nested_script(&joined(rest)));
            }
            // In some shells these run a builtin, such as `cd`, in the shell itself.
            "command" | "time" => self.perhaps(|reader| reader.nested_run(rest)),
            "exec" if rest.is_empty() && self.has_input => self.screen(FED),
            "mise" if rest.first().is_some_and(|tool| tool.text.contains('@')) => {
                self.screen(RUNS_MORE);
                self.warn_of(Danger::Downloaded);
            }
            "env" if rest.iter().all(|word| word.text.contains('=')) => {
                self.warn(Danger::Secrets, "show every variable");
            }
            "uv" if rest.first().is_some_and(|it| it.text.ends_with(".py")) => {
                self.file(&rest[0], &rest[1..]);
            }
            _ => self.wrapped(rest),
        }
    }

    /// A command that may have variables before it.
    fn wrapped(&mut self, words: &[Word]) {
        let (settings, rest) =
            words.split_at(words.iter().take_while(|it| it.text.contains('=')).count());
        self.apart(|reader| {
            settings.iter().for_each(|setting| reader.setting(setting, true));
            reader.nested_run(rest);
        });
    }

    fn xargs(&mut self, given: &[Word]) {
        let (options, rest) = split_leading(given, XARGS_VALUED);
        let is_plain =
            |it: &Word| has("-0 -r -n -P -n1 -I -I{} {}", &it.text) || is_number(&it.text);
        let only_reads = rest.first().is_some_and(|program| has(found::READERS, &program.text));
        // Any other mark than `{}` could stand anywhere.
        let has_odd_mark = options.windows(2).any(|it| it[0].text == "-I" && it[1].text != "{}");
        let is_known = only_reads && !has_odd_mark && options.iter().all(is_plain);
        let files = self.piped.take().filter(|_| is_known);
        if files.is_none() {
            self.screen(NOT_KNOWN);
        }
        let mut words = rest.to_vec();
        if !words.is_empty() && !options.iter().any(|option| option.text.starts_with("-I")) {
            words.push(Word::plain("{}"));
        }
        self.wrapped(&found::filled(&words, files.as_deref()));
    }

    /// Runs a package, which is downloaded unless the project has it.
    fn package(&mut self, runner: &str, given: &[Word]) {
        let (options, rest) = split_leading(given, "-p --package --from --with -c --call");
        if options.iter().any(|option| !has("-y --yes --no-install --", &option.text)) {
            self.screen(RUNS_MORE);
        }
        let Some((package, arguments)) = rest.split_first() else {
            return self.warn_of(Danger::Downloaded);
        };
        let is_installed = has("npx bunx npm bun", runner)
            && !options.iter().any(|option| has("-y --yes", &option.text))
            && has(
                "vitest jest tsc eslint prettier playwright biome mocha vite next prisma tsx",
                &package.text,
            );
        if !is_installed {
            self.warn(Danger::Downloaded, format!("download and run {}", self.name(&package.text)));
        }
        if super::table::is_tool(&package.text) || is_installed {
            return self.wrapped(rest);
        }
        self.check_folder(Access::Use);
        if let (Some(said), dangers) = self.whole(arguments) {
            self.step(dangers, format!("give it {said}"));
        }
    }
}

/// Whether `go run` is given a module by its address.
fn is_go_module(given: &[Word]) -> bool {
    let package = given.iter().find(|word| !word.text.starts_with('-'));
    let host = package.and_then(|word| word.text.split_once('/')).map(|(host, _)| host);
    host.is_some_and(|host| host.contains('.') && !host.starts_with('.'))
}
