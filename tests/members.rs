//! Every family as a member, other people's members, and `convert`.

use std::fs;

use crate::project::{ROOT, member, project};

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

#[test]
fn every_family_learns_with_adapters_and_without() {
    let sandbox = project(&FAMILIES.map(|family| member(family, family, "")).concat());
    for rank in [0, 4] {
        sandbox.run(&format!("train experiment.toml --out {rank} --set train.adapter_rank={rank} --set train.words=4000"));
        for family in FAMILIES {
            let losses = sandbox.losses(&rank.to_string(), family);
            assert!(
                losses[losses.len() - 1] < 0.7 * losses[0],
                "{family} at rank {rank}: {losses:?}"
            );
        }
    }
}

/// Reading the converted folder is a fair check, as the reader is itself checked against transformers.
#[test]
fn a_converted_member_predicts_as_it_did() {
    let derived = member("derived", "roberta", "embedding_size = 12\nlocal_attention = 8");
    let sandbox = project(&(FAMILIES.map(|family| member(family, family, "")).concat() + &derived));
    sandbox.run("run experiment.toml --out run --set train.head=linear --set train.adapter_rank=4 --set train.words=1500");
    for name in FAMILIES.into_iter().chain(["derived"]) {
        sandbox.run(&format!("convert run/ensemble.toml --member {name} --out converted/{name}"));
        sandbox.write(
            "again.toml",
            format!("window.overlap = 8\n[[member]]\nname = 'a'\ncheckpoint = 'converted/{name}'"),
        );
        sandbox.run("predict again.toml corpus/en/dev --out again");
        assert_eq!(
            sandbox.read("again/1.tsv"),
            sandbox.read(&format!("run/predictions/{name}/en/dev/1.tsv")),
            "{name}"
        );
    }
    assert_eq!(sandbox.read_json("converted/derived/config.json")["model_type"], "longformer");
    let file = std::fs::read(sandbox.path("converted/derived/model.safetensors")).unwrap();
    let tensors = safetensors::SafeTensors::deserialize(&file).unwrap();
    assert_eq!(tensors.tensor("longformer.embeddings.LayerNorm.weight").unwrap().shape().len(), 1);
}

#[test]
fn merged_adapters_predict_as_they_do_apart() {
    let derived = member("derived", "roberta", "embedding_size = 12\nlocal_attention = 8");
    let sandbox = project(&(FAMILIES.map(|family| member(family, family, "")).concat() + &derived));
    let names = || FAMILIES.into_iter().chain(["derived"]);
    let run = "run experiment.toml --out run --set train.adapter_rank=4 --set train.words=1500";
    let predictions = || -> Vec<_> {
        names().map(|name| sandbox.read(&format!("run/predictions/{name}/en/dev/1.tsv"))).collect()
    };
    sandbox.run(run);
    let apart = predictions();
    let merge = names().map(|name| format!(" --set member.{name}.merge_adapters=true"));
    sandbox.run(&format!("{run}{}", merge.collect::<String>()));
    assert_eq!(predictions(), apart);

    sandbox.run("pack run/ensemble.toml --out packed");
    let packed = sandbox.read("packed/ensemble.toml");
    assert_eq!(packed.matches("merge_adapters = true").count(), names().count());
}

#[test]
fn only_low_rank_adapters_are_merged() {
    let sandbox = project(&member("a", "bert", "train = { bottleneck = 4 }"));
    let merge = "run experiment.toml --out run --set member.a.merge_adapters=true";
    sandbox.refuses(merge, "no low-rank adapters");
    sandbox.run("train experiment.toml --out run");
    let checkpoint = sandbox.step("run", "train-a");
    let spec =
        format!("[[member]]\nname = 'a'\ncheckpoint = '{checkpoint}'\nmerge_adapters = true");
    sandbox.write("merged.toml", spec);
    for command in [
        "predict merged.toml corpus/en/dev --out out",
        "pack merged.toml --out packed",
        "run experiment.toml --dry-run --set ensemble=merged.toml",
        "run experiment.toml --dry-run --set member.a.teacher=merged.toml",
    ] {
        sandbox.refuses(command, "no low-rank adapters");
    }
    sandbox.write(
        "files.toml",
        "[[member]]\nname = 'a'\npredictions = 'corpus'\nmerge_adapters = true",
    );
    sandbox.refuses("pack files.toml --out packed", "this key goes with `base` or `checkpoint`");
}

/// `python/tests/test_convert.py` runs the graphs, and `make test-convert` also the Python class.
#[test]
fn what_no_token_classifier_can_hold_is_converted_with_code_or_to_onnx() {
    let local = member("local", "bert", "local_attention = 8\ntrain = { head = 'linear' }");
    let both = member("both", "bert", "subtasks = 'both'\ntrain = { head = 'linear' }");
    let sandbox = project(&(member("pair", "bert", "") + &local + &both));
    sandbox.run("train experiment.toml --out run");
    sandbox.refuses("convert run --out converted", "pair, local, both (--member)");
    let convert = format!("convert {} --out converted", sandbox.step("run", "train-local"));
    sandbox.refuses(&convert, "RoBERTa does; export it to ONNX (--to onnx)");
    assert!(!sandbox.path("converted").exists());
    sandbox.run(&format!("{convert} --to onnx"));
    sandbox.refuses("convert run --member pair --out converted", "holds another model");

    for (member, model_type, outputs) in
        [("pair", "virgule", 1), ("both", "bert", 1), ("both --all-heads", "virgule", 2)]
    {
        let log = sandbox.log(&format!("convert run --member {member} --out other"));
        assert_eq!(log.contains("sentence ends is left out"), member == "both", "{log}");
        let config = sandbox.read_json("other/config.json");
        assert_eq!(config["model_type"], model_type);
        assert_eq!(config["virgule"]["outputs"].as_object().unwrap().len(), outputs);
    }
}

#[test]
fn a_packed_folder_has_a_card_that_names_its_base_and_replaces_no_readme() {
    let sandbox = project(&member("a", "bert", "train.adapter_rank = 2"));
    sandbox.run("train experiment.toml --out run");
    assert!(sandbox.run("pack run --out packed").contains("needs the folder `bases/bert`"));
    let card = sandbox.read("packed/README.md");
    assert!(card.contains("the folder `../bases/bert`"), "{card}");
    assert!(card.contains("language: [\"en\"]") && card.contains("adapters of rank 2"), "{card}");

    sandbox.write("repository/README.md", "Mine");
    assert!(sandbox.log("pack run --out repository").contains("no model card"));
    assert_eq!(sandbox.read("repository/README.md"), "Mine");
}

#[test]
fn classifiers_and_other_systems_files_vote_beside_ours() {
    let classifier = format!(
        "[[member]]\nname = 'theirs'\ncheckpoint = '{ROOT}/tests/fixtures/classifiers/bin-vocab-uncased'\n"
    );
    let oracle = "[[member]]\nname = 'oracle'\npredictions = 'corpus/en/dev'\nweight = 5\n";
    let sandbox = project(&(member("ours", "bert", "") + &classifier + oracle));
    sandbox.run("run experiment.toml --out run");
    assert_eq!(sandbox.read_json("run/scores.json")["sets"]["en/dev"]["ensemble"]["macro_f1"], 1.);
    sandbox.run("predict run/ensemble.toml corpus/en/dev/2.tsv --out predicted");
    assert_eq!(sandbox.read("predicted/2.tsv"), sandbox.read("corpus/en/dev/2.tsv"));
    sandbox.refuses(
        "run experiment.toml --set vote.rule=average",
        "`oracle` has labels but no probabilities",
    );
    sandbox.refuses("predict run/ensemble.toml corpus/en/train/1.tsv --out predicted", "oracle");
}

#[test]
fn unnamed_labels_are_never_guessed() {
    let sandbox = project(&format!(
        "[[member]]\nname = 'a'\ncheckpoint = '{ROOT}/tests/fixtures/classifiers/vocab-accents'"
    ));
    sandbox.refuses("run experiment.toml", "\"LABEL_0\"");
    sandbox.refuses("run experiment.toml --set member.a.labels=['0',',']", "6 outputs");
    sandbox.run("run experiment.toml --set member.a.labels=['0',',','.','?','-',':']");
    sandbox.refuses(
        "run experiment.toml --set member.a.checkpoint=bases/bert",
        "not a token classifier",
    );
}

#[test]
fn a_weight_that_is_missing_unknown_or_misshapen_is_named() {
    let sandbox = project(&member("a", "bert", ""));
    let config = sandbox.read_json("bases/bert/config.json");
    let cases = [
        ("num_hidden_layers", 3, "`bert.encoder.layer.2.attention.self.query.weight` is missing"),
        (
            "num_hidden_layers",
            1,
            "`bert.encoder.layer.1.attention.output.LayerNorm.bias` is unknown",
        ),
        (
            "intermediate_size",
            25,
            "`bert.encoder.layer.0.intermediate.dense.weight` has shape [24, 16]",
        ),
        ("num_attention_heads", 5, "does not divide into 5 heads"),
    ];
    for (key, value, message) in cases {
        let mut changed = config.clone();
        changed[key] = value.into();
        sandbox.write("bases/bert/config.json", changed.to_string());
        sandbox.refuses("train experiment.toml", message);
    }
}

#[test]
fn a_damaged_checkpoint_is_refused_by_predict_and_made_again_by_run() {
    let sandbox = project(&member("a", "bert", ""));
    sandbox.run("run experiment.toml --out run");
    let (folder, whole) = (sandbox.step("run", "train-a"), sandbox.weights("run", "a"));
    let predict = "predict run/ensemble.toml corpus --out predicted";
    sandbox.write(&format!("{folder}/member.safetensors"), &whole[..whole.len() / 2]);
    sandbox.refuses(predict, "member.safetensors is cut off");
    sandbox.run("run experiment.toml --out run");
    assert_eq!(sandbox.weights("run", "a"), whole);

    let base = fs::read(sandbox.path("bases/bert/model.safetensors")).unwrap();
    sandbox.write("bases/bert/model.safetensors", &base[..base.len() - 4]);
    sandbox.refuses(predict, "model.safetensors is cut off");
    sandbox.write("bases/bert/model.safetensors", [&base[..base.len() - 4], &[0; 4]].concat());
    sandbox.refuses(predict, "has changed since");

    let description = format!("{folder}/member.json");
    sandbox.write(
        &description,
        sandbox.read(&description).replace("\"version\": 3", "\"version\": 9"),
    );
    sandbox.refuses(predict, "upgrade Virgule");
    assert!(!sandbox.path("predicted").exists());
}

#[test]
fn a_classifiers_settings_are_checked_and_never_stale() {
    let sandbox = project("[[member]]\nname = 'a'\ncheckpoint = 'theirs'");
    for file in
        fs::read_dir(format!("{ROOT}/tests/fixtures/classifiers/vocab-cased")).unwrap().flatten()
    {
        sandbox.write(
            &format!("theirs/{}", file.file_name().display()),
            fs::read(file.path()).unwrap(),
        );
    }
    sandbox.refuses("run experiment.toml --dry-run --set window.length=9000", "128 positions");
    sandbox.run("run experiment.toml --out run");
    sandbox.write("theirs/tokenizer_config.json", r#"{"do_lower_case": true}"#);
    sandbox.run("run experiment.toml --out run");
    assert_eq!(sandbox.steps("run").len(), 2);
}

#[test]
fn a_sub_token_past_the_word_table_is_refused() {
    let sandbox = project(&member("a", "bert", ""));
    let mut tokenizer = sandbox.read_json("bases/bert/tokenizer.json");
    let mut added = tokenizer["added_tokens"][0].clone();
    (added["id"], added["content"], added["special"]) =
        (125.into(), "wellnigh".into(), false.into());
    tokenizer["added_tokens"].as_array_mut().unwrap().push(added);
    sandbox.write("bases/bert/tokenizer.json", tokenizer.to_string());
    sandbox.run("run experiment.toml");
    sandbox.write("corpus/en/dev/1.tsv", "wellnigh\t1\t.\n");
    sandbox.refuses("run experiment.toml", "no row for a sub-token of \"wellnigh\"");
}

#[test]
fn an_encoder_trained_from_scratch_needs_no_weights_in_its_base() {
    let sandbox = project(&member("a", "bert", "encoder = 'features'"));
    fs::remove_file(sandbox.path("bases/bert/model.safetensors")).unwrap();
    sandbox.run("run experiment.toml --dry-run");
    sandbox.run("run experiment.toml --out run");
    sandbox.run("predict run/ensemble.toml corpus/en/dev --out predicted");
    sandbox.refuses("run experiment.toml --set member.a.encoder=", "none of model.safetensors");
}

/// Windows has no `HOME`, and nor have some services elsewhere.
#[test]
fn without_home_the_cache_is_still_in_the_users_own_folder() {
    let sandbox = project("[[member]]\nname = 'a'\nbase = 'owner/never-cached'");
    let mut command = sandbox.command("run experiment.toml");
    for name in ["HOME", "HF_HOME", "HF_HUB_CACHE", "HUGGINGFACE_HUB_CACHE", "XDG_CACHE_HOME"] {
        command.env_remove(name);
    }
    command.env("HF_HUB_OFFLINE", "1").env("TMPDIR", sandbox.path("temporary"));
    let complaint = String::from_utf8(command.output().unwrap().stderr).unwrap();
    assert!(
        complaint.contains("is not in the cache") && !complaint.contains("temporary"),
        "{complaint}"
    );
}
