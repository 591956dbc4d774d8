//! The `voxd` process: hosts any set of the services.

mod listen;

use std::process::ExitCode;
use std::time::Duration;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{CommandFactory, Parser};
use tonic::service::Routes;
use vox_platform::process;
use vox_runtime::{Context, Fault, Home, LockHolder, Reason, Service, ServiceLock};
use vox_settings::keys;

/// Heavy work has threads of its own, so a few are enough on any machine.
const WORKER_THREADS: usize = 2;
/// So that callers with no token cannot use up what real work needs. macOS allows 256 at first.
const OPEN_FILES: u64 = 4096;

/// Runs Vox's services in the foreground. `vox` starts this for you when it is needed.
#[derive(Parser)]
#[command(name = "voxd", version)]
struct Arguments {
    /// The services to host [default: all]
    #[arg(value_name = "SERVICE", value_parser = service_names())]
    services: Vec<Service>,
    #[command(flatten)]
    listen: listen::Listen,
    /// Leave the caller's session, and let a newer `vox` replace this daemon
    #[arg(long, hide = true)]
    started_by_vox: bool,
    /// Print the man page
    #[arg(long, hide = true)]
    man_page: bool,
}

fn service_names() -> impl TypedValueParser<Value = Service> {
    PossibleValuesParser::new(Service::ALL.map(Service::name))
        .try_map(|name| Service::named(&name).ok_or("unknown"))
}

/// The whole of `voxd`.
pub fn main() -> ExitCode {
    vox_platform::memory::use_one_heap();
    process::run_main(|| match run(Arguments::parse()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(fault) => {
            tracing::error!(reason = fault.reason().name(), "{fault}");
            eprintln!("voxd: {fault}");
            ExitCode::FAILURE
        }
    })
}

fn run(arguments: Arguments) -> Result<(), Fault> {
    if arguments.man_page {
        return Ok(clap_mangen::Man::new(Arguments::command()).render(&mut std::io::stdout())?);
    }
    if arguments.started_by_vox {
        // Closing the terminal, or Ctrl-C in it, is not meant for the daemon.
        process::leave_terminal();
    }
    keys::check()
        .map_err(|why| Reason::Internal.because(format!("This build is broken: {why}.")))?;
    let home = Home::from_env()?;
    vox_runtime::log::init(&home, "voxd", home.settings().get(&keys::LOG_LEVEL));
    std::panic::set_hook(Box::new(|panic| tracing::error!("{panic}")));

    let runtime = tokio::runtime::Builder::new_multi_thread()
        .worker_threads(WORKER_THREADS)
        .enable_all()
        .build()?;
    let hosted = runtime.block_on(host(Context::new(home), arguments));
    // A thread that is stuck on a frozen sound server must not keep the process alive.
    runtime.shutdown_timeout(Duration::from_millis(200));
    vox_runtime::telemetry::flush();
    hosted
}

async fn host(context: Context, arguments: Arguments) -> Result<(), Fault> {
    let (told_to_end, stopping) = (process::told_to_end(false)?, context.stopping().clone());
    context.spawn_until_stopped(async move {
        told_to_end.await;
        stopping.cancel();
    });

    let wanted =
        |service: &Service| arguments.services.is_empty() || arguments.services.contains(service);
    let services: Vec<Service> = Service::ALL.into_iter().filter(wanted).collect();
    // The locks record the port, but a lock that is taken is the better thing to complain of.
    let opened = arguments.listen.open(context.home()).await;
    let mut lock_holder = LockHolder::this_process(arguments.started_by_vox);
    if let Ok(Some((_, listening))) = &opened {
        lock_holder.listening = Some(listening.clone());
    }
    // Every service lock comes first: a service must not open its store while another process has it.
    let mut service_locks = Vec::new();
    for service in &services {
        service_locks.push(ServiceLock::take(*service, context.home(), &lock_holder).await?);
    }
    process::allow_open_files(OPEN_FILES);
    let port = opened?.map(|(port, _)| port);
    if let Some(port) = &port {
        port.publish(context.home())?;
        tracing::info!("listening on {}", port.address());
    }
    let routes = services
        .iter()
        .map(|service| start(*service, context.clone()))
        .collect::<Result<Vec<_>, _>>()?;

    let names: Vec<&str> = services.iter().map(|service| service.name()).collect();
    tracing::info!(version = vox_runtime::VERSION, "hosting {}", names.join(", "));
    vox_runtime::serve(&context, service_locks.into_iter().zip(routes).collect(), port).await?;
    tracing::info!("stopped");
    Ok(())
}

fn start(service: Service, context: Context) -> Result<Routes, Fault> {
    match service {
        Service::Synth => vox_synth::start(context),
        Service::Playback => vox_playback::start(context),
        Service::Programs => vox_programs::start(context),
        Service::Conversation => vox_conversation::start(context),
        Service::Launcher => vox_launcher::start(context),
    }
}
