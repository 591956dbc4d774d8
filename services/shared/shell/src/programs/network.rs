//! Programs that reach another machine.

use crate::address::{host, is_local};
use crate::danger::Danger;
use crate::has;
use crate::options::{Arguments, split_leading};
use crate::paths::Access;
use crate::reader::Reader;
use crate::reasons::NOT_KNOWN;
use crate::word::{Word, joined};

const CURL: &str = "+sSLfiIvkNgO --silent --show-error --location --fail --include --head --verbose \
    --insecure --compressed --remote-name -o> --output> -X= --request= -H= --header= -d= --data= \
    --data-raw= --data-binary= --data-urlencode= --json= -F= --form= -T< --upload-file< -m= \
    --max-time= --connect-timeout= --retry= -w= --write-out= -A= --user-agent= -u= --user=";
const CURL_SENDS: &str = "-d --data --data-raw --data-binary --data-urlencode --json -F --form -T \
    --upload-file";
const WGET: &str = "+qS --quiet --spider -O> --output-document> -T= --timeout= -t= --tries= \
    --header= --post-data= --post-file< --method=";
const CHANGES_REQUEST: &str = "an option can change the request";
const SSH_VALUED: &str = "-B -b -c -D -E -e -F -I -i -J -L -l -m -O -o -P -p -Q -R -S -W -w";

/// Values in which curl finds further files or another method.
fn hides_more(option: &str, value: &str) -> bool {
    match option {
        "-w" | "--write-out" => value.contains("%output{"),
        "-o" | "--output" => value.contains('#'),
        "-T" | "--upload-file" => value.contains(['{', '[']),
        "-F" | "--form" => value.contains(['@', '<']) && value.contains([' ', ';', ',', '"', '{']),
        "-H" | "--header" => value.to_ascii_lowercase().contains("method"),
        _ => false,
    }
}

impl Reader<'_> {
    pub(super) fn network_tool(&mut self, name: &str, given: &[Word]) -> bool {
        match name {
            "curl" => self.request(&Arguments::new(given, CURL), false),
            "wget" => self.request(&Arguments::new(given, WGET), true),
            "ssh" => self.ssh(given),
            _ => return false,
        }
        true
    }

    fn request(&mut self, found: &Arguments, is_wget: bool) {
        let mut dangers = Vec::new();
        let with = self.options(found, true, &mut dangers);
        // A file of options, or one of wget's commands, can turn it into any request.
        if found.unknown.iter().any(|word| {
            !word.text.starts_with("--")
                && word.text.starts_with('-')
                && word.text.contains(['K', 'e', 'i', ':'])
        }) {
            self.screen(CHANGES_REQUEST);
        }
        for file in found.values("-o --output -O --output-document") {
            self.supply(file);
        }
        let mut sent = Vec::new();
        for (name, _, value) in &found.options {
            if !value.is_known() {
                self.screen(NOT_KNOWN);
            } else if hides_more(name, &value.text) {
                self.screen(CHANGES_REQUEST);
            }
            // curl reads the file that follows an at sign, and in a form a less-than sign too.
            let file = value.text.split_once(['@', '<']).filter(|(start, _)| {
                has(CURL_SENDS, name) && !start.contains(['{', ' ', '"']) || start.is_empty()
            });
            let whole = has("-T --upload-file --post-file", name).then_some(value.text.as_str());
            sent.extend(whole.or(file.map(|(_, file)| file)).map(|file| value.part(file)));
        }
        let (files, of_files) =
            self.targets(&sent.iter().map(|it| (it, Access::Read)).collect::<Vec<_>>());
        dangers.extend(of_files);
        let mut hosts = Vec::new();
        for address in &found.operands {
            let scheme = address.text.split_once("://").map_or("http", |(scheme, _)| scheme);
            if !address.is_known() {
                self.screen(NOT_KNOWN);
            } else if !has("http https", scheme)
                || address.text.contains('\\')
                || address.text.to_ascii_lowercase().starts_with("file:")
            {
                self.screen("its address is unusual");
            }
            hosts.push(self.host_name(host(&address.text)));
        }
        let hosts = crate::say::list(&crate::say::distinct(hosts.into_iter()));
        let hosts = if hosts.is_empty() { "the network" } else { &hosts };
        let method = found.values("-X --request --method").last();
        let method =
            method.map(|it| it.text.to_ascii_uppercase()).filter(|it| !has("GET HEAD", it));
        let sends = method.is_some()
            || found.has(CURL_SENDS)
            || found.has("--post-data")
            || !sent.is_empty();
        let saves = if is_wget {
            !found.has("-O --output-document --spider")
        } else {
            found.has("-O --remote-name")
        };
        if saves {
            self.check_folder(Access::Change);
            self.warn(Danger::Overwrite, "save a download here");
        }
        let words = if method.as_deref() == Some("DELETE") {
            dangers.push(Danger::Destroy);
            format!("send a delete request to {hosts}")
        } else if sends {
            dangers.push(Danger::Send);
            format!("send {} to {hosts}", if files.is_empty() { "data" } else { &files })
        } else {
            format!("fetch a page from {hosts}")
        };
        self.has_downloaded = true;
        self.step(dangers, words + &with);
    }

    /// The end of a host's name says whose it is, so it is never cut short.
    fn host_name(&self, host: &str) -> String {
        if is_local(host) {
            return "localhost".into();
        }
        host.split('.').map(|label| self.name(label)).collect::<Vec<_>>().join(" dot ")
    }

    fn ssh(&mut self, given: &[Word]) {
        let (options, rest) = split_leading(given, SSH_VALUED);
        let machine =
            rest.first().map_or("another machine".into(), |it| self.host_name(host(&it.text)));
        self.screen("it runs on another machine");
        self.has_downloaded = true;
        let verb =
            if rest.len() > 1 || !options.is_empty() { "run a command on" } else { "log in to" };
        self.warn(Danger::Remote, format!("{verb} {machine}"));
        self.apart(|reader| {
            reader.folders = vec!["~".into()];
            reader.nested_script(&joined(rest.get(1..).unwrap_or_default()));
        });
    }
}
