//! Compiles the contracts with protox, so that no protoc is needed.

use std::{env, error::Error, fs, path::PathBuf};

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=vox");
    let mut files = Vec::new();
    for package in fs::read_dir("vox")? {
        for file in fs::read_dir(package?.path().join("v1"))? {
            files.push(file?.path());
        }
    }
    files.retain(|file| file.extension().is_some_and(|extension| extension == "proto"));
    files.sort();
    let descriptors = protox::compile(files, ["."])?;

    // Reflection serves these with their comments, which makes `grpcurl describe` a manual.
    let out = PathBuf::from(env::var("OUT_DIR")?);
    fs::write(out.join("descriptors.bin"), prost::Message::encode_to_vec(&descriptors))?;

    tonic_prost_build::configure()
        .build_transport(false)
        .bytes(".vox.playback.v1.Audio.pcm")
        .compile_fds(descriptors)?;
    Ok(())
}
