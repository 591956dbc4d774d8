name: Rust
description: Makes the rust-version in Cargo.toml the default toolchain.
runs:
  using: composite
  steps:
    - shell: bash
      run: |
        source deploy/install.sh
        version=$(manifest_value rust-version)
        rustup toolchain install "$version" --profile minimal --component clippy,rustfmt --no-self-update
        rustup default "$version"
