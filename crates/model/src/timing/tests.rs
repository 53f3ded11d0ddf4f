use std::{fs, ops::Range, sync::Arc};

use rand::{RngExt, SeedableRng, rngs::StdRng};
use virgule_core::{
    error::Reason,
    location::ModelLocation,
    monitor::Monitor,
    prediction::Prediction,
    stream::{Ending, InputWord, MemberStream},
};

use super::*;

fn random_member(random: &mut StdRng) -> TimingMember {
    let mut member = TimingMember::new(MarkSet::default(), vec![90, 5, 4, 1, 0, 0]);
    for weight in member.weights.iter_mut().flatten() {
        *weight = random.random_range(-2. ..2.);
    }
    member
}

fn word(time: Option<Range<f64>>) -> InputWord<'static> {
    InputWord { time, ..InputWord::from("word") }
}

fn predict(member: &Arc<TimingMember>, words: &[InputWord]) -> Prediction {
    Box::new(TimingStream::new(member.clone())).finish(words, Ending::EndOfText).unwrap()
}

#[test]
fn it_abstains_beside_a_word_that_has_no_time_or_no_duration() {
    let member = Arc::new(random_member(&mut StdRng::seed_from_u64(0)));
    let times = [0. ..1., 1. ..2., 2. ..2., 3. ..4., 4. ..5., 5. ..f64::NAN, 6. ..7.].map(Some);
    let words: Vec<_> = times.into_iter().chain([None, Some(8. ..9.)]).map(word).collect();
    let prediction = predict(&member, &words);
    let speaks = |&index: &usize| prediction.marks().probabilities_of(index, 6) != [1. / 6.; 6];
    assert_eq!((0..words.len()).filter(speaks).collect::<Vec<_>>(), [0, 3]);
}

#[test]
fn the_prediction_does_not_depend_on_how_the_words_arrive() {
    for seed in 0..50 {
        let random = &mut StdRng::seed_from_u64(seed);
        let member = Arc::new(random_member(random));
        let mut draw = |index: u64| {
            let start = index as f64 + random.random_range(-3. ..3.);
            let time = random.random_bool(0.9).then(|| start..start + random.random_range(0. ..2.));
            InputWord { changes_speaker: random.random_bool(0.1), ..word(time) }
        };
        let words: Vec<_> = (0..seed).map(&mut draw).collect();
        let mut stream = TimingStream::new(member.clone());
        let mut streamed = Prediction::default();
        for chunk in words.chunks(random.random_range(1..9)) {
            streamed.append(stream.push(chunk).unwrap());
        }
        streamed.append(Box::new(stream).finish(&[], Ending::EndOfText).unwrap());
        assert_eq!(streamed.words(), words.len());
        assert_eq!(streamed, predict(&member, &words), "seed {seed}");
    }
}

#[test]
fn a_checkpoint_is_read_back_exactly_and_damage_is_refused() {
    let folder = tempfile::tempdir().unwrap();
    let member = random_member(&mut StdRng::seed_from_u64(1));
    member.write(folder.path()).unwrap();
    let location = ModelLocation::Folder { folder: folder.path().into() };
    let hub = virgule_hub::HubClient::new(&Monitor::default());
    let open = |marks: &MarkSet| TimingMember::open(&location, marks, &hub);
    assert_eq!(open(&MarkSet::default()).unwrap(), member);
    assert!(
        open(&MarkSet::default().only_ends()).unwrap_err().to_string().contains("other `marks`")
    );

    let path = folder.path().join("member.json");
    let written = fs::read_to_string(&path).unwrap();
    for (from, to, reason) in
        [("\"version\": 3", "\"version\": 4", Reason::NewerFormat), ("90,", "", Reason::Damaged)]
    {
        fs::write(&path, written.replacen(from, to, 1)).unwrap();
        assert_eq!(open(&MarkSet::default()).unwrap_err().reason(), reason);
    }
}
