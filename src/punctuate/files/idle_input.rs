//! A pipe that says when it has nothing to give.

use std::{
    io::{self, Cursor, ErrorKind, Read},
    sync::mpsc::{self, Receiver, RecvTimeoutError},
    thread,
    time::Duration,
};

/// How long a read waits. A writer that pauses for less is still in the middle of its output.
const TICK: Duration = Duration::from_millis(50);

/// Reads on another thread, and fails with [`ErrorKind::WouldBlock`] at each tick of a silence.
pub(super) struct IdleInput {
    chunks: Receiver<io::Result<Vec<u8>>>,
    chunk: Cursor<Vec<u8>>,
}

impl IdleInput {
    pub(super) fn new(mut input: impl Read + Send + 'static) -> Self {
        let (sender, chunks) = mpsc::sync_channel(1);
        thread::spawn(move || {
            let mut buffer = [0; 1 << 14];
            loop {
                let read = input.read(&mut buffer).map(|count| buffer[..count].to_vec());
                if read.as_ref().is_ok_and(Vec::is_empty) || sender.send(read).is_err() {
                    break;
                }
            }
        });
        Self { chunks, chunk: Cursor::default() }
    }
}

impl Read for IdleInput {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if let count @ 1.. = self.chunk.read(buffer)? {
            return Ok(count);
        }
        match self.chunks.recv_timeout(TICK) {
            Ok(chunk) => {
                self.chunk = Cursor::new(chunk?);
                self.chunk.read(buffer)
            }
            Err(RecvTimeoutError::Disconnected) => Ok(0),
            Err(RecvTimeoutError::Timeout) => Err(ErrorKind::WouldBlock.into()),
        }
    }
}
