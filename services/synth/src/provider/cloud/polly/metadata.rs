//! An EC2 instance's own key, from version 2 of its metadata service.

use std::env;

use vox_runtime::Fault;
use vox_vendor::{Address, Method, Request, Vendor, VendorError, add_secret};

const ENDPOINT: &str = "AWS_EC2_METADATA_SERVICE_ENDPOINT";
const ROLES: [&str; 4] = ["latest", "meta-data", "iam", "security-credentials"];

/// `None` if AWS's own switch forbids it.
pub(super) fn address() -> Option<Result<Address, Fault>> {
    let is_off =
        env::var("AWS_EC2_METADATA_DISABLED").is_ok_and(|it| it.eq_ignore_ascii_case("true"));
    let base = env::var(ENDPOINT).unwrap_or_else(|_| "http://169.254.169.254".into());
    (!is_off).then(|| Address::parse(&base, ENDPOINT))
}

/// The JSON that holds the key.
pub(super) async fn fetch(address: &Address) -> Result<String, VendorError> {
    let service = Vendor::new(1, &[]);
    let ask = async |method, path: &[&str], (name, value): (&'static str, &str)| {
        let mut request = Request::new(method, address.join(path, &[]));
        add_secret(&mut request, name, value)?;
        service.send(request).await?.text().await
    };
    let lifetime = ("x-aws-ec2-metadata-token-ttl-seconds", "60");
    let token = ask(Method::PUT, &["latest", "api", "token"], lifetime).await?;
    let token = ("x-aws-ec2-metadata-token", token.trim());
    let roles = ask(Method::GET, &[&ROLES[..], &[""]].concat(), token).await?;
    let role = roles.lines().next().unwrap_or_default().trim();
    ask(Method::GET, &[&ROLES[..], &[role]].concat(), token).await
}
