use super::*;

#[test]
fn a_voice_has_the_sample_rate_of_its_configuration() {
    assert_eq!(ljspeech().sample_rate(), 22_050);
}

#[test]
fn a_byte_order_mark_changes_nothing() {
    let copy = VoiceCopy::new(|_| {});
    let plain = samples(&copy.load().unwrap(), "Hello.", &REPEATABLE);
    let json = fs::read_to_string(&copy.config).unwrap();
    fs::write(&copy.config, format!("\u{feff}{json}")).unwrap();
    let marked = samples(&copy.load().unwrap(), "Hello.", &REPEATABLE);
    assert_eq!(marked, plain);
}

#[test]
fn a_bad_configuration_is_an_error() {
    let is_refused = |copy: &VoiceCopy| matches!(copy.load(), Err(Error::Config { .. }));
    for (field, value) in [
        ("/audio/sample_rate", Value::from(0)),
        ("/inference/length_scale", 1e9.into()),
        ("/espeak/voice", "--help".into()),
        ("/espeak/voice", "en/../x".into()),
        ("/phoneme_type", "pinyin".into()),
        ("/phoneme_id_map", serde_json::json!({})),
        ("/num_speakers", u64::MAX.into()),
    ] {
        let copy = VoiceCopy::new(|json| *json.pointer_mut(field).unwrap() = value);
        assert!(is_refused(&copy), "{field}");
    }
    let copy = VoiceCopy::new(|_| {});
    for content in [&b""[..], b"{}", b"{\"audio\":", b"\xff\xfe"] {
        fs::write(&copy.config, content).unwrap();
        assert!(is_refused(&copy), "{content:?}");
    }
}

#[test]
fn a_damaged_or_foreign_model_is_an_error() {
    let copy = VoiceCopy::new(|_| {});
    let real = fs::read(model_file(LJSPEECH, "onnx")).unwrap();
    let foreign = toy_model::onnx("pixels");
    for content in [&[][..], b"<html>", &real[..real.len() / 2], &real[999..9_999], &foreign] {
        fs::write(&copy.model, content).unwrap();
        assert!(matches!(copy.load(), Err(Error::Model { .. })));
    }
}

#[test]
fn weights_that_are_not_numbers_end_the_speech_with_one_error() {
    let copy = VoiceCopy::new(|_| {});
    let mut model = fs::read(model_file(LJSPEECH, "onnx")).unwrap();
    let name = b"dec.conv_pre.weightJ";
    let weights = model.windows(name.len()).position(|it| it == name).unwrap();
    model[weights + 100..weights + 4_000].fill(0xff);
    fs::write(&copy.model, model).unwrap();

    let voice = copy.load().unwrap();
    let items: Vec<_> = voice.speak("Hi.", &REPEATABLE).unwrap().collect();
    assert!(matches!(items[..], [Err(Error::Model { .. })]));
}

#[test]
fn ids_that_the_model_lacks_are_an_error() {
    let mut copy = VoiceCopy::new(|json| json["phoneme_id_map"]["h"][0] = 9_999.into());
    copy.model = model_file(LJSPEECH, "onnx");
    let voice = copy.load().unwrap();
    let first = voice.speak("Hi.", &REPEATABLE).unwrap().next();
    assert!(matches!(first, Some(Err(Error::Model { .. }))));
}

#[test]
fn pronunciation_data_is_unpacked_once_and_repaired_when_damaged_or_gone() {
    let copy = VoiceCopy::new(|_| {});
    let voice = copy.load().unwrap();
    let say = || voice.phonemizer.phonemize("Hello", '.').unwrap();
    let expected = say();
    let dictionary = copy.scratch_dir().join("espeak-ng-0.2/en_dict");
    let identity = || vox_platform::fs::identity_at(&dictionary).unwrap();
    let (unpacked, first) = (dictionary.metadata().unwrap(), identity());

    copy.load().unwrap().warm_up();
    assert_eq!(identity(), first);

    fs::write(&dictionary, vec![7; unpacked.len() as usize]).unwrap();
    assert_eq!(say(), expected);
    fs::remove_dir_all(copy.scratch_dir()).unwrap();
    assert_eq!(say(), expected);
}
