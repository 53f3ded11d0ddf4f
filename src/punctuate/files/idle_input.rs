//! A pipe that says when nothing has come for a while.

use std::{
    io::{self, Cursor, ErrorKind, Read},
    mem,
    sync::mpsc::{self, Receiver, RecvTimeoutError},
    thread,
    time::Duration,
};

/// Reads on another thread, and fails once with [`ErrorKind::WouldBlock`] after each silence.
pub(crate) struct IdleInput {
    chunks: Receiver<io::Result<Vec<u8>>>,
    chunk: Cursor<Vec<u8>>,
    patience: Duration,
    is_reported: bool,
}

impl IdleInput {
    pub(crate) fn new(mut input: impl Read + Send + 'static, patience: Duration) -> Self {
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
        Self { chunks, chunk: Cursor::default(), patience, is_reported: true }
    }
}

impl Read for IdleInput {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if let count @ 1.. = self.chunk.read(buffer)? {
            return Ok(count);
        }
        let received = match mem::take(&mut self.is_reported) {
            true => self.chunks.recv().map_err(RecvTimeoutError::from),
            false => self.chunks.recv_timeout(self.patience),
        };
        match received {
            Ok(chunk) => {
                self.chunk = Cursor::new(chunk?);
                self.chunk.read(buffer)
            }
            Err(RecvTimeoutError::Disconnected) => Ok(0),
            Err(RecvTimeoutError::Timeout) => {
                self.is_reported = true;
                Err(ErrorKind::WouldBlock.into())
            }
        }
    }
}
