//! Compares every family with transformers, on the checkpoints that `tests/fixtures/models.py`
//! makes.

use std::{
    collections::BTreeMap,
    fs,
    path::{Path, PathBuf},
};

use safetensors::SafeTensors;
use serde_json::{Map, Value, json};
use virgule_core::{disk, location::ModelLocation, monitor::Monitor};
use virgule_kernels::{Activation, BatchLayout, FrozenMatrix};

use super::{BaseCache, PretrainedModel, TensorFiles};
use crate::{
    encoder::{Encoder, ForwardPass, WeightSlot, WeightSource},
    ops::{self, Compute, Linear, Matrix, Parameter, Weight},
};

const FAMILIES: [&str; 11] = [
    "bert",
    "roberta",
    "electra",
    "longformer",
    "mpnet",
    "xlnet",
    "xlm-roberta",
    "camembert",
    "distilbert",
    "albert",
    "modernbert",
];

/// What transformers computed.
struct Expected {
    floats: TensorFiles,
    integers: BTreeMap<String, Vec<usize>>,
}

impl Expected {
    fn open(path: &Path) -> Self {
        let bytes = fs::read(path).unwrap();
        let file = SafeTensors::deserialize(&bytes).unwrap();
        let integers = file.iter().filter(|(_, view)| view.dtype() == safetensors::Dtype::I64).map(
            |(name, view)| {
                (
                    name.into(),
                    view.data()
                        .as_chunks()
                        .0
                        .iter()
                        .map(|&b| i64::from_le_bytes(b) as usize)
                        .collect(),
                )
            },
        );
        Self { floats: TensorFiles::read(path).unwrap(), integers: integers.collect() }
    }

    /// Returns the last hidden states of all the fixture's windows, and the parameters that they
    /// depend on.
    fn encode(
        &self,
        model: &PretrainedModel,
        compute: &Compute,
        trained: bool,
    ) -> (Matrix, Vec<(WeightSlot, Parameter)>) {
        let mut parameters = Vec::new();
        let find = &mut |slot: WeightSlot| {
            let values = slot.find_in(&model.weights)?;
            if !trained {
                return Ok(Weight::Frozen(values));
            }
            let parameter = Parameter::new(compute.matrix(values.values().into(), slot.shape));
            parameters.push((slot, parameter.clone()));
            Ok(Weight::Trained(parameter))
        };
        let encoder = Encoder::new(&mut WeightSource {
            architecture: &model.model_config.architecture,
            adapters: None,
            find,
        })
        .unwrap();
        let windows: Vec<_> = self
            .integers
            .iter()
            .filter(|(name, _)| name.starts_with("window."))
            .map(|(_, ids)| ids.clone())
            .collect();
        let tokens = windows.concat();
        let layout = BatchLayout::new(windows.iter().map(Vec::len));
        let all: Vec<_> = (0..tokens.len()).collect();
        let hidden = encoder.forward(&mut ForwardPass::predicting(compute), &tokens, &layout, &all);

        let some: Vec<_> = all.iter().copied().filter(|row| row % 3 == 1).collect();
        let pruned =
            encoder.forward(&mut ForwardPass::predicting(compute), &tokens, &layout, &some);
        assert_within(
            1e-4,
            pruned,
            &ops::values(ops::rows(compute, &hidden, &some)),
            "a selection of rows",
        );
        (hidden, parameters)
    }
}

fn assert_within(tolerance: f32, found: Matrix, expected: &[f32], what: &str) -> f32 {
    let found = ops::values(found);
    assert_eq!(found.len(), expected.len(), "{what}");
    let worst =
        found.iter().zip(expected).map(|(a, b)| (a - b).abs()).max_by(f32::total_cmp).unwrap();
    assert!(worst < tolerance, "{what} is off by {worst}");
    worst
}

fn fixture(family: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests/fixtures/models").join(family)
}

fn check_family(family: &str, compute: &Compute, trained: bool) {
    let model = BaseCache::new(&virgule_hub::HubClient::new(&Monitor::default()))
        .open(&ModelLocation::Folder { folder: fixture(family) })
        .unwrap();
    let expected = Expected::open(&fixture(family).join("expected.safetensors"));
    let (hidden, parameters) = expected.encode(&model, compute, trained);
    let [rows, width] = hidden.dims();
    let float = |name: &str, shape| expected.floats.matrix(name, shape).unwrap();
    let [weight, bias] = [float("classifier.weight", [6, width]), float("classifier.bias", [1, 6])]
        .map(Weight::Frozen);
    let logits = ops::linear(
        compute,
        &hidden,
        &Linear { weight, bias: Some(bias), adapter: None },
        Activation::None,
    );
    assert_within(
        1e-4,
        logits.clone(),
        &float("logits", [rows, 6]).values(),
        &format!("{family}: logits"),
    );
    if !trained {
        return;
    }

    let targets =
        (0..rows * 6).map(|i| f32::from(expected.integers["labels"][i / 6] == i % 6) / rows as f32);
    let gradients = ops::cross_entropy(compute, &logits, targets.collect()).backward();
    for (slot, parameter) in parameters {
        let source = model.model_config.family.source(&slot.name).unwrap();
        let stacked = [1, source.count * slot.shape[0] * slot.shape[1]];
        let theirs: FrozenMatrix =
            float(&format!("gradient.{}", source.name), stacked).part(source.index, slot.shape);
        let theirs = if source.transposed { theirs.transposed() } else { theirs };
        let ours = parameter.matrix().grad(&gradients).unwrap();
        assert_within(
            1e-4,
            ours,
            &theirs.values(),
            &format!("{family}: the gradient of {}", slot.name),
        );
    }
}

#[test]
fn tuned_logits_and_gradients_are_transformers() {
    for family in FAMILIES {
        check_family(family, &Compute::cpu(), true);
        check_family(family, &Compute::cpu(), false);
    }
}

#[test]
fn plain_logits_and_gradients_are_transformers() {
    for family in FAMILIES {
        check_family(family, &Compute::plain(), true);
    }
}

#[test]
fn modernberts_relatives_and_their_rotary_settings_are_read_as_transformers_reads_them() {
    let original = fixture("modernbert");
    let folder = tempfile::tempdir().unwrap();
    for name in ["model.safetensors", "tokenizer.json"] {
        fs::copy(original.join(name), folder.path().join(name)).unwrap();
    }
    let open = |keys: &Value| {
        let mut config: Map<_, _> = disk::read_json(&original.join("config.json")).unwrap();
        config.remove("rope_parameters");
        config.extend(keys.as_object().unwrap().clone());
        disk::write_json(&folder.path().join("config.json"), &config).unwrap();
        BaseCache::new(&virgule_hub::HubClient::new(&Monitor::default()))
            .open(&ModelLocation::Folder { folder: folder.path().into() })
    };
    let windows = Expected::open(&original.join("expected.safetensors"));
    let last = windows.integers["window.0"].len() - 1;
    for case in disk::read_json::<Vec<Value>>(&original.join("../../rotary.json")).unwrap() {
        let model = open(&case["keys"]).unwrap();
        let compute = Compute::cpu();
        let found = ops::rows(&compute, &windows.encode(&model, &compute, false).0, &[last]);
        let expected: Vec<f32> = serde_json::from_value(case["hidden"].clone()).unwrap();
        assert_within(1e-4, found, &expected, &case["keys"].to_string());
    }
    let positions = |keys| open(&keys).unwrap().model_config.architecture.positions;
    assert_eq!(
        positions(json!({"global_rope_theta": 70, "local_rope_theta": null})),
        positions(json!({"global_rope_theta": 70, "local_rope_theta": 70}))
    );
    let unknown = open(&json!({"rope_scaling": {"type": "longrope"}})).err().unwrap();
    assert!(unknown.to_string().contains("\"longrope\" is not supported"), "{unknown}");
}

#[test]
fn each_tokenizer_frames_a_window_as_transformers_does() {
    for family in FAMILIES {
        let model = BaseCache::new(&virgule_hub::HubClient::new(&Monitor::default()))
            .open(&ModelLocation::Folder { folder: fixture(family) })
            .unwrap();
        let expected = Expected::open(&fixture(family).join("expected.safetensors"));
        let window: Vec<_> = expected.integers["window.1"].iter().map(|&id| id as u32).collect();
        let [before, after] = model.tokenizer.frame();
        assert!(window.starts_with(before) && window.ends_with(after), "{family}");
        assert_eq!(before.is_empty(), family == "xlnet");
    }
}

#[test]
#[ignore = "downloads 4 GB of models; `make test-real` runs it"]
fn real_hidden_states_are_transformers() {
    let files: Vec<_> =
        fs::read_dir(std::env::var("VIRGULE_REAL_FIXTURES").unwrap()).unwrap().collect();
    assert!(!files.is_empty());
    for path in files.into_iter().map(|file| file.unwrap().path()) {
        let name = path.file_stem().unwrap().to_str().unwrap().replace("--", "/");
        let model = BaseCache::new(&virgule_hub::HubClient::new(&Monitor::default()))
            .open(&ModelLocation::Hub { name: name.clone(), revision: None })
            .unwrap();
        let expected = Expected::open(&path);
        let compute = Compute::cpu();
        let (hidden, _) = expected.encode(&model, &compute, false);
        let worst = assert_within(
            1e-3,
            hidden.clone(),
            &expected.floats.matrix("hidden", hidden.dims()).unwrap().values(),
            &name,
        );
        println!("{name}: hidden states within {worst:.1e}");
        if let Some(stored) = expected.floats.by_name.get("logits") {
            let options = virgule_spec::ClassifierOptions {
                labels: Some(virgule_spec::LabelMapping::InOrder(vec![
                    "0".into();
                    stored.shape[1]
                ])),
                label_on: None,
            };
            let classifier = super::Checkpoint::open(
                &mut BaseCache::new(&virgule_hub::HubClient::new(&Monitor::default())),
                &model.model_config.base,
                &options,
                &Default::default(),
            );
            let window = |ids: &Vec<usize>| crate::encoder::Window {
                tokens: ids.iter().map(|&id| id as u32).collect(),
                label_positions: (0..ids.len()).collect(),
            };
            let windows: Vec<_> = expected.integers.values().map(window).collect();
            let logits = classifier
                .unwrap()
                .tagger()
                .unwrap()
                .logits(&mut ForwardPass::predicting(&compute), &windows)
                .marks;
            let worst = assert_within(
                1e-3,
                logits.clone(),
                &expected.floats.matrix("logits", logits.dims()).unwrap().values(),
                &name,
            );
            println!("{name}: logits within {worst:.1e}");
        }
    }
}
