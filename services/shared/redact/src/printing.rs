//! Commands whose output is a secret, whatever it looks like.

use crate::is_among;
use crate::names::{self, Name};

/// Each is a program, and words that follow it in this order.
const PRINTERS: &str = "pass,gopass,lpass show,rbw get,bw get,bw unlock,op read,op item get,\
    keyring get,keepassxc-cli show,secret-tool lookup,secret-tool search,\
    security find-generic-password,security find-internet-password,vault read,vault kv get,\
    gh auth token,git credential fill,aws secretsmanager get-secret-value,aws configure get,\
    aws configure export-credentials,aws ssm --with-decryption,aws ecr get-login-password,\
    gcloud secrets versions access,gcloud print-access-token,gcloud print-identity-token,\
    az keyvault secret show,az get-access-token,kubectl get secret,kubectl get secrets,\
    doppler secrets,heroku config,heroku config:get,heroku auth:token,sops -d,sops --decrypt,\
    sops decrypt,gpg -d,gpg --decrypt,age -d,age --decrypt,ansible-vault view,pwgen,openssl rand";

/// Whether any step of this shell command prints a secret, as `pass show` does.
pub fn prints_secret(command: &str) -> bool {
    command.split(['|', ';', '&', '\n', '(', ')', '`']).any(|step| {
        let is_lead_in = |word: &&str| word.contains('=') || is_among(word, "sudo env command");
        let mut words = step.split_whitespace().skip_while(is_lead_in);
        let program = words.next().and_then(|path| path.rsplit('/').next()).unwrap_or_default();
        let fits = |printer: &str| {
            let (mut wanted, mut given) = (printer.split(' '), words.clone());
            wanted.next() == Some(program) && wanted.all(|word| given.any(|it| it == word))
        };
        let shows = |word: &str| match program {
            "printenv" => is_secret_name(word),
            "echo" | "printf" => word.contains('$') && is_secret_name(word),
            _ => false,
        };
        PRINTERS.split(',').any(fits) || words.clone().any(shows)
    })
}

fn is_secret_name(variable: &str) -> bool {
    matches!(names::classify(variable, ""), Some(Name::Password | Name::Key | Name::Token))
}
