//! Compares the values and gradients of the tuned kernels with those of plain burn operations, on
//! seeded, irregular shapes.

use rand::{RngExt, SeedableRng, rngs::ChaCha8Rng};
use virgule_kernels::{
    Activation, AdamW, AttentionSpan, BatchLayout, Dropout, FrozenMatrix, Int8MatMul, RotaryTable,
};

use super::*;

struct Draw(ChaCha8Rng);

impl Draw {
    fn size(&mut self, most: usize) -> usize {
        self.0.random_range(1..=most)
    }

    fn coin(&mut self) -> bool {
        self.0.random()
    }

    fn values(&mut self, count: usize) -> Vec<f32> {
        (0..count).map(|_| self.0.random_range(-1. ..1.)).collect()
    }
}

/// Makes an operation's inputs on one device, and remembers those that get gradients.
struct TestCase<'a> {
    compute: &'a Compute,
    draw: Draw,
    parameters: Vec<Parameter>,
}

impl TestCase<'_> {
    fn input(&mut self, shape: [usize; 2]) -> Matrix {
        self.trained(shape).matrix(self.compute)
    }

    fn trained(&mut self, shape: [usize; 2]) -> Weight {
        let parameter =
            Parameter::new(self.compute.matrix(self.draw.values(shape[0] * shape[1]), shape));
        self.parameters.push(parameter.clone());
        Weight::Trained(parameter)
    }

    fn weight(&mut self, shape: [usize; 2]) -> Weight {
        if self.draw.coin() { self.trained(shape) } else { self.frozen(shape) }
    }

    fn frozen(&mut self, shape: [usize; 2]) -> Weight {
        Weight::Frozen(FrozenMatrix::new(self.draw.values(shape[0] * shape[1]), shape))
    }
}

fn case(compute: &Compute, seed: u64) -> TestCase<'_> {
    TestCase { compute, draw: Draw(ChaCha8Rng::seed_from_u64(seed)), parameters: Vec::new() }
}

fn assert_close(found: &[f32], expected: &[f32], tolerance: f32, what: &str) {
    assert_eq!(found.len(), expected.len(), "{what}");
    let size = expected.iter().fold(1f32, |size, x| size.max(x.abs()));
    for (found, expected) in found.iter().zip(expected) {
        assert!((found - expected).abs() <= tolerance * size, "{what}: {found} for {expected}");
    }
}

fn assert_paths_agree(operation: impl Fn(&mut TestCase) -> Matrix) {
    for seed in 0..24 {
        let [tuned, plain] = [Compute::cpu(), Compute::plain()].map(|compute| {
            let mut case = case(&compute, seed);
            let y = operation(&mut case);
            let probe = compute.matrix(case.draw.values(y.dims().iter().product()), y.dims());
            let gradients = (y.clone() * probe).sum().backward();
            let gradient = |parameter: &Parameter| parameter.matrix().grad(&gradients).unwrap();
            [y].into_iter()
                .chain(case.parameters.iter().map(gradient))
                .map(values)
                .collect::<Vec<_>>()
        });
        for (index, (tuned, plain)) in tuned.iter().zip(&plain).enumerate() {
            assert_close(tuned, plain, 5e-5, &format!("seed {seed}, result {index}"));
        }
    }
}

#[test]
fn linear_agrees() {
    assert_paths_agree(|case| {
        let [rows, inputs, outputs, rank] = [600, 300, 300, 5].map(|most| case.draw.size(most));
        let layer = Linear {
            weight: case.weight([outputs, inputs]),
            bias: case.draw.coin().then(|| case.weight([1, outputs])),
            adapter: case.draw.coin().then(|| Adapter {
                down: case.trained([rank, inputs]),
                up: case.trained([outputs, rank]),
                scale: 0.7,
            }),
        };
        let activations =
            [Activation::None, Activation::Gelu, Activation::GeluTanh, Activation::Relu];
        linear(
            case.compute,
            &case.input([rows, inputs]),
            &layer,
            activations[case.draw.size(4) - 1],
        )
    });
}

#[test]
fn add_norm_agrees() {
    assert_paths_agree(|case| {
        let shape = [case.draw.size(90), 4 + case.draw.size(90)];
        let bias = case.draw.coin().then(|| case.weight([1, shape[1]]));
        let norm = LayerNorm { weight: case.weight([1, shape[1]]), bias, epsilon: 1e-5 };
        let residual = case.draw.coin().then(|| case.input(shape));
        add_norm(case.compute, &case.input(shape), residual.as_ref(), &norm)
    });
}

#[test]
fn attention_agrees() {
    assert_paths_agree(|case| {
        let keys = BatchLayout::new(
            (0..case.draw.size(3)).map(|_| case.draw.size(140)).collect::<Vec<_>>(),
        );
        let rows: Vec<_> =
            (0..keys.positions.len()).filter(|&row| row == 0 || case.draw.size(4) > 1).collect();
        let heads = case.draw.size(3);
        let width = heads * case.draw.size(9);
        let local = AttentionSpan::Local { radius: case.draw.size(60), global: case.draw.coin() };
        let bias = case.draw.coin().then(|| case.input([2 * keys.longest() - 1, heads]));
        let plan = AttentionPlan {
            heads,
            queries: &keys.select(&rows),
            keys: &keys,
            span: if case.draw.coin() { local } else { AttentionSpan::Full },
            relative: bias.map(Box::new).map_or(RelativePositions::None, RelativePositions::Bias),
            dropout: case.draw.coin().then_some(Dropout { rate: 0.2, seed: 7 }),
        };
        let [query, key, value] = [rows.len(), keys.positions.len(), keys.positions.len()]
            .map(|rows| case.input([rows, width]));
        attention(case.compute, [&query, &key, &value], &plan)
    });
}

#[test]
fn rows_rotation_and_dropout_agree() {
    assert_paths_agree(|case| {
        let [count, heads, half] = [70, 3, 9].map(|most| case.draw.size(most));
        let indices: Vec<_> = (0..case.draw.size(90)).map(|_| case.draw.size(count) - 1).collect();
        let picked = rows(case.compute, &case.input([count, heads * 2 * half]), &indices);
        let turned = rotate(
            case.compute,
            picked,
            &indices,
            &RotaryTable::new(&[0.9, 0.3, 0.01].repeat(half)[..half], 1.1, count),
        );
        dropout(case.compute, turned, Some(Dropout { rate: 0.3, seed: 5 }))
    });
}

#[test]
fn rows_that_are_picked_many_times_or_never_agree() {
    assert_paths_agree(|case| {
        let skewed = |_| case.draw.size(6).min(case.draw.size(6)).pow(2);
        let indices: Vec<_> = (0..300).map(skewed).collect();
        rows(case.compute, &case.input([40, 3]), &indices)
    });
}

#[test]
fn cross_entropy_agrees() {
    assert_paths_agree(|case| {
        let shape = [case.draw.size(50), case.draw.size(8)];
        let targets = case.draw.values(shape[0] * shape[1]).iter().map(|x| x.max(0.)).collect();
        cross_entropy(case.compute, &(case.input(shape) * 5.), targets)
    });
}

#[test]
fn adamw_follows_its_definition() {
    for compute in [Compute::cpu(), Compute::plain()] {
        let mut draw = case(&compute, 1).draw;
        let start = draw.values(37);
        let split = |all: &[f32]| {
            [compute.matrix(all[..30].into(), [5, 6]), compute.matrix(all[30..].into(), [1, 7])]
        };
        let parameters = split(&start).map(Parameter::new);
        let mut moments = [None, None];
        let mut expected: Vec<_> = start.iter().map(|&x| [f64::from(x), 0., 0.]).collect();
        for step in 1..=5 {
            let gradient = draw.values(37);
            for ([x, mean, square], g) in
                expected.iter_mut().zip(gradient.iter().map(|&g| f64::from(g) / 2.))
            {
                (*mean, *square) = (0.9 * *mean + 0.1 * g, 0.999 * *square + 0.001 * g * g);
                let root = (*square / (1. - 0.999f64.powi(step))).sqrt();
                *x -= 0.1 * (0.01 * *x + *mean / (1. - 0.9f64.powi(step)) / (root + 1e-8));
            }
            let length = gradient.iter().map(|g| g * g).sum::<f32>().sqrt();
            let gradients = split(&gradient);
            assert_close(
                &[global_norm(&compute, gradients.iter()) as f32],
                &[length],
                1e-6,
                "norm",
            );
            let step = AdamW {
                step: step as u64,
                learning_rate: 0.1,
                weight_decay: 0.01,
                gradient_scale: 0.5,
            };
            let updates = parameters.iter().zip(gradients).zip(&mut moments).map(
                |((parameter, gradient), moments)| Update { step, parameter, gradient, moments },
            );
            adamw(&compute, updates.collect());
        }
        let expected: Vec<_> = expected.iter().map(|state| state[0] as f32).collect();
        let found = parameters.map(|parameter| values(parameter.matrix())).concat();
        assert_close(&found, &expected, 1e-5, "weights");
    }
}

#[test]
fn dropout_drops_its_share_and_keeps_the_mean() {
    let compute = Compute::cpu();
    let ones = compute.matrix(vec![1.; 300 * 200], [300, 200]);
    let [one, other] = [1, 2]
        .map(|seed| values(dropout(&compute, ones.clone(), Some(Dropout { rate: 0.1, seed }))));
    let dropped = one.iter().filter(|&&x| x == 0.).count() as f32 / 6e4;
    let both = one.iter().zip(&other).filter(|(a, b)| *a + *b == 0.).count() as f32 / 6e4;
    assert_close(
        &[dropped, both, one.iter().sum::<f32>() / 6e4],
        &[0.1, 0.01, 1.],
        0.005,
        "shares",
    );
}

#[test]
fn int8_is_near_f32_and_independent_of_the_batch() {
    let exact = Compute::cpu();
    let int8 = Compute::cpu().at(Precision::Int8).unwrap();
    let mut case = case(&exact, 3);
    let adapter = Adapter { down: case.frozen([3, 1101]), up: case.frozen([259, 3]), scale: 0.5 };
    let layer = Linear {
        weight: case.frozen([259, 1101]),
        bias: Some(case.frozen([1, 259])),
        adapter: Some(adapter),
    };
    let x = exact.matrix(case.draw.values(601 * 1101), [601, 1101]);
    let [expected, found] =
        [&exact, &int8].map(|compute| values(linear(compute, &x, &layer, Activation::Gelu)));
    assert_ne!(found, expected);
    assert_close(&found, &expected, 0.015, "int8");
    assert_eq!(
        values(linear(&int8, &rows(&int8, &x, &[5]), &layer, Activation::Gelu)),
        found[5 * 259..6 * 259]
    );
}

#[test]
fn int8_keeps_small_channels_beside_a_huge_one() {
    let [expected, found] = [Precision::F32, Precision::Int8].map(|precision| {
        let compute = Compute::cpu().at(precision).unwrap();
        let mut case = case(&compute, 5);
        let mut x = case.draw.values(9 * 384);
        let mut weight = case.draw.values(256 * 384);
        for row in x.chunks_mut(384) {
            row[7] = 400.;
        }
        for row in weight.chunks_mut(384) {
            row[7] = 0.;
        }
        let weight = Weight::Frozen(FrozenMatrix::new(weight, [256, 384]));
        let layer = Linear { weight, bias: None, adapter: None };
        values(linear(&compute, &compute.matrix(x, [9, 384]), &layer, Activation::None))
    });
    // Quantized directly, in steps of 1.6, the small channels would have a relative error of about
    // 0.8. After rotation the error is 0.3, or 0.5 on a processor whose kernel takes only 7-bit
    // weights.
    let power = |values: &mut dyn Iterator<Item = f32>| values.map(|x| x * x).sum::<f32>().sqrt();
    let error = power(&mut found.iter().zip(&expected).map(|(a, b)| a - b));
    let most = if Int8MatMul::has_8_bit_weights() { 0.4 } else { 0.6 };
    assert!(error < most * power(&mut expected.into_iter()), "{error}");
}

#[test]
fn int8_gradients_are_near_those_of_f32() {
    let [expected, found] = [Precision::F32, Precision::Int8].map(|precision| {
        let compute = Compute::cpu().at(precision).unwrap();
        let mut case = case(&compute, 4);
        let x = case.input([531, 301]);
        let layer = Linear { weight: case.frozen([259, 301]), bias: None, adapter: None };
        let probe = compute.matrix(case.draw.values(531 * 259), [531, 259]);
        let gradients = (linear(&compute, &x, &layer, Activation::None) * probe).sum().backward();
        values(x.grad(&gradients).unwrap())
    });
    assert_ne!(found, expected);
    assert_close(&found, &expected, 0.015, "int8");
}

#[test]
fn local_attention_does_work_linear_in_the_length() {
    let pairs = |length| {
        let layout = BatchLayout::new([length]);
        let tiles = AttentionSpan::Local { radius: 32, global: true }.tiles(&layout, &layout);
        tiles.iter().map(|tile| tile.queries.len() * tile.keys.len()).sum::<usize>()
    };
    assert!(pairs(4096) < 9 * pairs(512));
}

#[test]
fn any_part_of_a_merged_weight_is_the_sum_that_it_stands_for() {
    for seed in 0..24 {
        let mut draw = Draw(ChaCha8Rng::seed_from_u64(seed));
        let [rows, width, rank] = [40, 70, 5].map(|most| draw.size(most));
        let [weight, up, down] = [[rows, width], [rows, rank], [rank, width]]
            .map(|shape| FrozenMatrix::new(draw.values(shape[0] * shape[1]), shape));
        let change = up.times(&down.transposed(), None);
        let sum: Vec<_> = weight.values().iter().zip(change).map(|(w, c)| w + 1.5 * c).collect();
        let merged = weight.merged(up, down, 1.5);
        assert_close(&merged.values(), &sum, 1e-5, "the whole");
        let end = draw.size(sum.len());
        let cells = draw.size(end) - 1..end;
        assert_close(&merged.cells(cells.clone()), &sum[cells], 1e-5, "a part");
    }
}

#[test]
fn a_merged_layer_of_several_panels_is_near_the_adapted_one() {
    for (precision, tolerance) in [(Precision::F32, 1e-5), (Precision::Int8, 0.02)] {
        let exact = Compute::cpu();
        let compute = Compute::cpu().at(precision).unwrap();
        let mut draw = Draw(ChaCha8Rng::seed_from_u64(0));
        let [weight, up, down] = [[259, 301], [259, 3], [3, 301]]
            .map(|shape| FrozenMatrix::new(draw.values(shape[0] * shape[1]), shape));
        let merged = Weight::Frozen(weight.clone().merged(up.clone(), down.clone(), 0.5));
        let [weight, up, down] = [weight, up, down].map(Weight::Frozen);
        let apart = Linear { weight, bias: None, adapter: Some(Adapter { down, up, scale: 0.5 }) };
        let merged = Linear { weight: merged, bias: None, adapter: None };
        let x = exact.matrix(draw.values(9 * 301), [9, 301]);
        let expected = values(linear(&exact, &x, &apart, Activation::None));
        for turn in ["first", "packed"] {
            let found = values(linear(&compute, &x, &merged, Activation::None));
            assert_close(&found, &expected, tolerance, turn);
        }
    }
}
