use tonic::{Code, Status};

use super::*;
use crate::{Context, Fault, Home, Reason};

const DECLARED: &str = "/vox.runtime.v1.RuntimeService/Shutdown";

async fn call(path: &str, authorization: Option<&str>) -> Status {
    let mut request = http::Request::post(path);
    if let Some(value) = authorization {
        request = request.header("authorization", value);
    }
    let scratch = tempfile::tempdir().unwrap();
    let home = Home::at(scratch.path().into());
    fs_err::write(home.folder("run").unwrap().join("serve.token"), "right").unwrap();
    let gate = Gate::new(&Context::new(home)).unwrap();
    let answer = handler(|| async { Status::ok("").into_http() });
    let service = stack(gate.into(), Activity::default(), answer);
    status(pass(request.body(Body::empty()).unwrap(), service).await)
}

fn status(response: Response) -> Status {
    Status::from_header_map(response.headers()).unwrap()
}

fn handler<F: Future<Output = Response> + Send + 'static>(answer: fn() -> F) -> Next {
    Next::new(tower::service_fn(move |_| async move { Ok(answer().await) }))
}

#[tokio::test]
async fn only_the_right_token_gets_past() {
    for shown in [None, Some("Bearer wrong"), Some("Bearer righ"), Some("Bearer "), Some("right")] {
        assert_eq!(Fault::from(call(DECLARED, shown).await).reason(), Reason::BadToken);
    }
    assert_eq!(call(DECLARED, Some("bearer right")).await.code(), Code::Ok);
}

#[tokio::test]
async fn a_method_with_no_declared_scope_is_refused_even_to_the_owner() {
    let refusal = call("/vox.runtime.v1.RuntimeService/New", Some("Bearer right")).await;
    assert_eq!(Fault::from(refusal).reason(), Reason::UnknownMethod);
}

#[tokio::test]
async fn health_needs_no_token() {
    assert_eq!(call("/grpc.health.v1.Health/Check", None).await.code(), Code::Ok);
}

#[tokio::test(start_paused = true)]
async fn a_call_that_never_answers_meets_the_deadline() {
    let response = deadline::enforce(Request::default(), handler(std::future::pending)).await;
    assert_eq!(Fault::from(status(response)).reason(), Reason::DeadlineExceeded);
}

#[tokio::test]
async fn a_panic_becomes_an_error_with_a_reason() {
    let response =
        details::attach(Request::default(), handler(|| async { panic!("on purpose") })).await;
    assert_eq!(Fault::from(status(response)).reason(), Reason::Internal);
}
