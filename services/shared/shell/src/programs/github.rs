//! `gh api`, which reads or changes by its method and its fields.

use crate::danger::Danger;
use crate::has;
use crate::options::Arguments;
use crate::parse::is_number;
use crate::paths::Access;
use crate::reader::Reader;
use crate::reasons::NOT_KNOWN;
use crate::word::Word;

const OPTIONS: &str = "+i -X= --method= -f= --raw-field= -F= --field= --input< -q= --jq= -t= \
    --template= -H= --header= --paginate --slurp --silent --include --cache=";
const NOUNS: [(&str, &str, &str); 5] = [
    ("replies", "replies", "a reply"),
    ("comments", "comments", "a comment"),
    ("reviews", "reviews", "a review"),
    ("pulls", "pull requests", "a pull request"),
    ("issues", "issues", "an issue"),
];

impl Reader<'_> {
    pub(super) fn github_api(&mut self, given: &[Word]) -> bool {
        let (found, mut dangers) = (Arguments::new(given, OPTIONS), Vec::new());
        let [command, endpoint] = &found.operands[..] else { return false };
        if command.text != "api" || endpoint.text.contains("://") {
            return false;
        }
        let with = self.options(&found, true, &mut dangers);
        for field in found.values("-F --field") {
            if let Some((_, file)) = field.text.split_once("=@") {
                self.use_file(&field.part(file), Access::Read);
            }
        }
        let fields = || found.values("-f --raw-field -F --field");
        let sends = found.has("-f --raw-field -F --field --input");
        let method = found.values("-X --method").last().map(|it| it.text.to_ascii_uppercase());
        let method = method.unwrap_or_else(|| if sends { "POST" } else { "GET" }.into());
        if method != "GET" && !(endpoint.is_known() && fields().all(Word::is_known)) {
            self.screen(NOT_KNOWN);
        }
        if found.values("-H --header").any(|it| it.text.to_ascii_lowercase().contains("method")) {
            self.screen("a header may change what it does");
        }
        let path = endpoint.text.split(['?', '#']).next().unwrap_or_default().trim_matches('/');
        let steps: Vec<&str> = path.split('/').collect();
        let below = if steps[0] == "repos" { steps.get(3..).unwrap_or_default() } else { &steps };
        let last = below.iter().rfind(|step| !is_number(step));
        let is_talk = below.first().is_some_and(|top| has("pulls issues comments", top));
        let noun = NOUNS.iter().find(|noun| is_talk && Some(&noun.0) == last);
        let (many, one) = match (noun, below) {
            (Some((_, many, one)), _) => ((*many).to_owned(), (*one).to_owned()),
            (None, []) => {
                let repo = format!("the repo {}", self.name(path.trim_start_matches("repos/")));
                (repo.clone(), repo)
            }
            (None, _) => (self.name(&below.join(" ")), self.name(&below.join(" "))),
        };
        let within = match below {
            ["pulls", number, _, ..] if is_number(number) && noun.is_some() => {
                format!("pull request {}", self.name(number))
            }
            ["issues", number, _, ..] if is_number(number) && noun.is_some() => {
                format!("issue {}", self.name(number))
            }
            _ => "GitHub".into(),
        };
        let changing = if noun.is_some() { Danger::Post } else { Danger::Publish };
        let is_one = below.last().is_some_and(|step| is_number(step));
        let (danger, words) = match method.as_str() {
            _ if path == "graphql" => {
                let may_change = |it: &Word| it.text.contains("mutation") || it.text.contains("=@");
                if found.has("--input") || fields().any(may_change) {
                    self.screen("its query is too long to say");
                    (Some(Danger::Publish), "change something on GitHub".into())
                } else {
                    (None, "query GitHub".into())
                }
            }
            "GET" => (None, format!("read {} on {within}", if is_one { one } else { many })),
            "DELETE" => (Some(Danger::Destroy), format!("delete {one} on {within}")),
            "POST" if noun.is_some() => (Some(changing), format!("post {one} on {within}")),
            _ => {
                // Beyond the text of a comment, the fields are what matters.
                if sends && last != Some(&"comments") {
                    self.screen(crate::reasons::LONG_ARGUMENTS);
                }
                (Some(changing), format!("change {one} on {within}"))
            }
        };
        dangers.extend(danger);
        if dangers.is_empty() {
            self.look(words)
        } else {
            self.step(dangers, words + &with)
        }
        true
    }
}
