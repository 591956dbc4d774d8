use std::fs;
use std::path::Path;

use serde_json::json;

use super::sound;
use super::tiny_model::TinyModel;
use crate::{Error, Parakeet};

const FILES: [&str; 3] = ["model.safetensors", "tokenizer.json", "config.json"];

/// Loads and uses a model, which must fail with these words.
#[track_caller]
fn is_refused(folder: &Path, words: &str) {
    let heard = Parakeet::load(folder).and_then(|it| it.transcribe(&sound(4_000), &|| false));
    let error = heard.unwrap_err();
    assert!(matches!(&error, Error::Model { path, .. } if path == folder), "{error}");
    assert!(error.to_string().contains(words), "{error}");
}

#[test]
fn a_missing_or_damaged_file_is_an_error_that_says_what_to_do() {
    for (name, words) in FILES.into_iter().zip(["size", FILES[1], FILES[2]]) {
        let folder = TinyModel::new().write();
        let path = folder.path().join(name);
        let bytes = fs::read(&path).unwrap();
        fs::write(&path, &bytes[..bytes.len() - 1]).unwrap();
        is_refused(folder.path(), words);
        for content in ["", "<!doctype html>"] {
            fs::write(&path, content).unwrap();
            is_refused(folder.path(), "vox models pull");
        }
        fs::remove_file(&path).unwrap();
        is_refused(folder.path(), "vox models pull");
    }
}

#[test]
fn any_tensor_of_the_wrong_shape_is_an_error() {
    let mut model = TinyModel::new();
    for (name, whole) in model.tensors.clone() {
        let (shape, values) = model.tensors.get_mut(&name).unwrap();
        shape[0] *= 2;
        *values = values.repeat(2);
        is_refused(model.write().path(), "it lacks");
        model.tensors.insert(name, whole);
    }
}

#[test]
fn weights_that_give_no_numbers_are_an_error() {
    for (name, value, words) in [
        ("encoder.layers.1.self_attn.q_proj.weight", f32::NAN, "q_proj.weight holds"),
        ("encoder.layers.0.conv.norm.running_var", -1.0, "not numbers"),
        ("encoder.layers.1.feed_forward1.linear1.weight", f32::MAX, "not numbers"),
        ("joint.head.weight", f32::MAX, "not numbers"),
    ] {
        let mut model = TinyModel::new();
        model.values(name).fill(value);
        is_refused(model.write().path(), words);
    }
}

#[test]
fn a_configuration_that_does_not_fit_is_an_error() {
    for (key, value, words) in [
        ("/blank_token_id", json!(6), "another vocabulary"),
        ("/blank_token_id", json!(u64::MAX), "config.json"),
        ("/durations", json!([]), "another kind"),
        ("/durations", json!([0, 1]), "joint.head"),
        ("/num_decoder_layers", json!(3), "lstm"),
        ("/encoder_config/num_hidden_layers", json!(255), "encoder.layers.2."),
        ("/encoder_config/conv_kernel_size", json!(0), "depthwise_conv"),
        ("/encoder_config/scale_input", json!(true), "another kind"),
        ("/encoder_config/convolution_bias", json!(true), "another kind"),
    ] {
        let mut model = TinyModel::new();
        *model.config.pointer_mut(key).unwrap() = value;
        is_refused(model.write().path(), words);
    }
}
