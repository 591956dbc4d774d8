//! Links `vox` for a quick start, as every hook is a new process.

fn main() {
    // At a fixed address, the loader need not rewrite 28,000 pointers on 110 pages at each start.
    // `voxd`, which faces the network and decodes media, stays position-independent.
    if std::env::var("TARGET").is_ok_and(|target| target.ends_with("-linux-gnu")) {
        println!("cargo::rustc-link-arg-bin=vox=-no-pie");
    }
    println!("cargo::rerun-if-changed=build.rs");
}
