use std::{fs, path::Path, sync::Mutex};

use citecast_device::{Cpu, Device, dot, kernels::Stock, normalize};
use serde_json::{Value, json};
use tempfile::TempDir;

use super::*;
use crate::{batch::Batching, checkpoint::Checkpoint, engine::Engine, tokenizer::Tokenizer};

const TEXTS: [&str; 5] = [
    "A kettle that whistles in tune. The spout holds a reed whose pitch rises with the water's temperature.",
    "Whistling kettle with a tuned reed in the spout",
    "  Procédé de séchage à 45 °C für Äpfel, 干燥方法 (µ ≤ 0.3) ",
    "Method for routing parcels among delivery bicycles",
    "",
];

fn tiny() -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    write_random_encoder(folder.path(), Shape::Tiny, &TEXTS).unwrap();
    folder
}

fn open(folder: &TempDir, precision: Precision) -> Result<Encoder, Error> {
    Encoder::open(folder.path().to_str().unwrap(), precision, Device::Cpu)
}

fn encode(encoder: &Encoder, texts: &[impl AsRef<str> + Sync]) -> Vec<Vec<f32>> {
    encoder.encode(texts, &|_, _| ()).unwrap().chunks(encoder.dim()).map(Vec::from).collect()
}

fn write_json(folder: &TempDir, file: &str, value: Value) {
    let path = folder.path().join(file);
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, value.to_string()).unwrap();
}

fn configure(folder: &TempDir, key: &str, value: Value) {
    let mut config: Value =
        serde_json::from_slice(&fs::read(folder.path().join("config.json")).unwrap()).unwrap();
    config[key] = value;
    write_json(folder, "config.json", config);
}

fn set_pooling(folder: &TempDir, config: Value) {
    write_json(
        folder,
        "modules.json",
        json!([{ "path": "1_Pooling", "type": "sentence_transformers.models.Pooling" }]),
    );
    write_json(folder, "1_Pooling/config.json", config);
}

/// Downloads the default encoder if it is not in the cache.
#[test]
fn minilm_gives_what_sentence_transformers_gives() {
    // The first values of SentenceTransformer(DEFAULT_ENCODER).encode(text), for each of TEXTS and then
    // for a text longer than the model's 256 tokens.
    let expected: [[f32; 8]; 6] = [
        [-0.09534, -0.00116, -0.09049, -0.03260, -0.12448, 0.05677, 0.10311, -0.05428],
        [-0.06295, 0.01271, -0.07563, -0.07653, -0.12261, -0.01091, 0.07566, -0.04064],
        [-0.08075, -0.01872, 0.01026, 0.03261, -0.02101, -0.02932, 0.01491, 0.03377],
        [0.03551, 0.04069, -0.03509, -0.02143, -0.06165, -0.00298, 0.00498, 0.04932],
        [-0.11884, 0.04830, -0.00255, -0.01101, 0.05195, 0.01029, 0.11543, 0.00070],
        [-0.06525, -0.01796, -0.07962, -0.03227, -0.09948, 0.01651, 0.07571, -0.00740],
    ];
    let long = [TEXTS[3], TEXTS[0]].map(|text| format!("{text} ").repeat(20)).concat();
    let texts = [&TEXTS[..], &[&long]].concat();
    let [exact, fast] = [Precision::Exact, Precision::Fast]
        .map(|precision| encode(&Encoder::open(DEFAULT_ENCODER, precision, Device::Cpu).unwrap(), &texts));
    for (exact, expected) in exact.iter().zip(expected) {
        assert!(
            exact.iter().zip(expected).all(|(found, expected)| (found - expected).abs() < 2e-5),
            "{exact:?}"
        );
    }
    let cosines: Vec<_> = exact.iter().zip(&fast).map(|(exact, fast)| dot(exact, fast)).collect();
    assert!(cosines.iter().sum::<f32>() > 0.99 * cosines.len() as f32, "{cosines:?}");
    assert!(cosines.iter().all(|&cosine| cosine > 0.98), "{cosines:?}");
    assert!(is_local(DEFAULT_ENCODER));
}

#[test]
fn a_vector_is_the_same_alone_and_in_any_company() {
    let folder = tiny();
    let texts: Vec<String> = (0..40).map(|at| TEXTS[at % 5].repeat(1 + at % 7)).collect();
    for precision in [Precision::Fast, Precision::Exact] {
        let encoder = open(&folder, precision).unwrap();
        let alone: Vec<Vec<f32>> = texts.iter().flat_map(|text| encode(&encoder, &[text])).collect();
        assert_eq!(encode(&encoder, &texts), alone);
        assert_eq!(encode(&encoder, &texts[3..]), alone[3..]);
    }
}

#[test]
fn the_gpus_kernels_and_batches_agree_with_the_cpus_when_run_on_it() {
    let folder = tiny();
    let expected = encode(&open(&folder, Precision::Exact).unwrap(), &TEXTS);
    let checkpoint = Checkpoint::find(folder.path().to_str().unwrap()).unwrap();
    let sequences = Tokenizer::load(&checkpoint).unwrap().tokenize(&TEXTS).unwrap();
    for (precision, floor) in [(Precision::Exact, 0.999_99), (Precision::Fast, 0.999)] {
        let batching = Batching::Padded { tokens: 64 };
        let engine =
            Engine::with::<Stock<Cpu>>(&checkpoint, precision, Default::default(), batching).unwrap();
        for (vector, expected) in engine.run(&sequences, &|_| ()).chunks_mut(expected[0].len()).zip(&expected)
        {
            assert!(normalize(vector) && dot(vector, expected) > floor);
        }
    }
}

#[test]
fn a_random_encoder_finds_shared_words_and_reports_its_progress() {
    let folder = tiny();
    let (encoder, heard) = (open(&folder, Precision::Fast).unwrap(), Mutex::new(Vec::new()));
    let vectors = encode(&encoder, &TEXTS);
    assert!(dot(&vectors[0], &vectors[1]) > dot(&vectors[0], &vectors[3]) + 0.2);
    assert!(encode(&encoder, &TEXTS[..0]).is_empty());

    encoder.encode(&TEXTS.repeat(2), &|done, total| heard.lock().unwrap().push((done, total))).unwrap();
    assert_eq!(heard.into_inner().unwrap().last(), Some(&(10, 10)));
}

#[test]
fn the_models_own_length_and_pooling_are_followed() {
    let folder = tiny();
    let vectors = |texts: &[&str]| encode(&open(&folder, Precision::Exact).unwrap(), texts);
    let (short, mean) = (vectors(&["a kettle that"]), vectors(&TEXTS));
    for (flag, name) in [("pooling_mode_cls_token", "cls"), ("pooling_mode_max_tokens", "max")] {
        set_pooling(&folder, json!({ flag: true, "pooling_mode_mean_tokens": false }));
        let flagged = vectors(&TEXTS);
        set_pooling(&folder, json!({ "pooling_mode": name }));
        assert!(flagged == vectors(&TEXTS) && flagged != mean);
    }
    set_pooling(&folder, json!({ "pooling_mode_mean_tokens": true, "include_prompt": true }));
    write_json(&folder, "sentence_bert_config.json", json!({ "max_seq_length": 5 }));
    assert_eq!(vectors(&TEXTS[..1]), short);
}

#[test]
fn the_fingerprint_follows_the_files_and_the_precision_but_not_the_folder() {
    let (first, second) = (tiny(), tiny());
    let fingerprint = |folder, precision| open(folder, precision).unwrap().fingerprint().to_owned();
    assert_eq!(fingerprint(&first, Precision::Fast), fingerprint(&second, Precision::Fast));
    assert_ne!(fingerprint(&first, Precision::Fast), fingerprint(&first, Precision::Exact));
    set_pooling(&second, json!({ "pooling_mode": "cls" }));
    assert_ne!(fingerprint(&first, Precision::Fast), fingerprint(&second, Precision::Fast));
}

#[test]
fn an_unusable_encoder_is_refused_with_its_file_and_the_cause() {
    let refusal = |spoil: &dyn Fn(&TempDir), expected: &str| {
        let folder = tiny();
        spoil(&folder);
        let result = open(&folder, Precision::Fast).and_then(|encoder| encoder.encode(&TEXTS, &|_, _| ()));
        let message = result.unwrap_err().to_string();
        assert!(message.contains(expected) && message.contains(folder.path().to_str().unwrap()), "{message}");
    };
    let weights = |folder: &TempDir| folder.path().join("model.safetensors");
    let cut = |path: &Path| fs::write(path, &fs::read(path).unwrap()[..20_000]).unwrap();
    refusal(&|folder| fs::remove_file(weights(folder)).unwrap(), "has no model.safetensors");
    refusal(&|folder| cut(&weights(folder)), "model.safetensors is damaged");
    refusal(&|folder| configure(folder, "model_type", json!("mpnet")), "a mpnet model");
    refusal(&|folder| configure(folder, "num_attention_heads", json!(0)), "config.json is damaged");
    refusal(&|folder| configure(folder, "num_hidden_layers", json!(3)), "no tensor encoder.layer.2");
    refusal(&|folder| configure(folder, "intermediate_size", json!(8)), "config.json implies [8, 64]");
    refusal(&|folder| set_pooling(folder, json!({ "pooling_mode_lasttoken": true })), "lasttoken");
    let dense = json!([{ "path": "2_Dense", "type": "sentence_transformers.models.Dense" }]);
    refusal(&|folder| write_json(folder, "modules.json", dense.clone()), "models.Dense");

    let mistyped = Encoder::open("./no/such/folder", Precision::Fast, Device::Cpu);
    assert!(matches!(mistyped, Err(Error::NoSuchEncoder(_))));
}

#[test]
fn the_benchmark_checks_itself_against_f32() {
    let report = bench::run(Shape::Tiny, Precision::Fast, Device::Cpu, 20).unwrap();
    assert!(report.passed && report.agreement < 1.0 && report.documents == 20, "{report:?}");
}
