//! `compare`, `sweep` and the report.

use serde_json::{Value, json};

use crate::{
    sandbox::Sandbox,
    scoring::{assert_close, rows},
};

#[test]
fn compare_sorts_the_differences() {
    let sandbox = Sandbox::new();
    for (name, marks) in [("gold", "0,,,.0?."), ("a", "0,00.,.."), ("b", "0,,,,,:.")] {
        sandbox.write(name, rows(marks));
    }
    let expected = json!({
        "corrections": 2, "new_errors": 1, "changed_errors": 1, "p_value": 1,
        "labels": { ",": { "corrections": 2 }, ".": { "new_errors": 1 }, "?": { "changed_errors": 1 } },
        "agreement": { "0": 0.5, ",": 4. / 7., ".": 0.5, ":": 0 },
    });
    assert_close(&sandbox.json("compare gold a b --json"), &expected, "");
    assert!(sandbox.run("compare gold a b").contains("too few to trust"));
    assert!(sandbox.run("compare gold a b --format csv").ends_with("all,,2,1,1\n"));
    sandbox.write("short", rows("0,"));
    sandbox.refuses("compare gold a short", "short:3: 2 rows");
    sandbox.write("blank", rows("00000000"));
    sandbox.refuses("compare blank a b", "unlabelled");
}

#[test]
fn the_paired_test_and_the_intervals_agree_with_scipy() {
    let scipy: Value = serde_json::from_str(include_str!("fixtures/paired.json")).unwrap();
    let sandbox = Sandbox::new();
    for system in ["gold", "a", "b"] {
        for (index, marks) in scipy[system].as_array().unwrap().iter().enumerate() {
            sandbox.write(&format!("{system}/{index}.tsv"), rows(marks.as_str().unwrap()));
        }
    }
    let ours = sandbox.json("compare gold a b --json");
    assert_eq!(ours["resampling"]["unit"], "documents");
    let (difference, of_a) =
        (&ours["differences"]["macro_f1"], &ours["a"]["intervals"]["macro_f1"]);
    // The draws differ, so each tolerance is about three standard errors of ours.
    for (ours, theirs, tolerance) in [
        (&difference["value"], &scipy["difference"], 1e-12),
        (&ours["p_value"], &scipy["p_value"], 0.005),
        (&difference["low"], &scipy["difference_interval"][0], 0.0015),
        (&difference["high"], &scipy["difference_interval"][1], 0.0015),
        (&of_a[0], &scipy["a_interval"][0], 0.004),
        (&of_a[1], &scipy["a_interval"][1], 0.004),
    ] {
        let error = ours.as_f64().unwrap() - theirs.as_f64().unwrap();
        assert!(error.abs() < tolerance, "{ours}, not {theirs}");
    }
    assert_eq!(sandbox.json("compare gold a a --json")["p_value"], 1.);
}
