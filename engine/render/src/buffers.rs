//! Buffers that grow to fit.

use bytemuck::Pod;
use tenon_stage::{ColumnCursor, SlotColumn};
use wgpu::{BufferUsages, Device, Queue};

pub(crate) struct GrowingBuffer {
    label: &'static str,
    pub(crate) buffer: wgpu::Buffer,
    seen: ColumnCursor,
}

impl GrowingBuffer {
    pub(crate) fn new(device: &Device, label: &'static str, usage: BufferUsages) -> Self {
        Self::with_size(device, label, usage | BufferUsages::COPY_DST, 2048)
    }

    /// Replaces the contents.
    pub(crate) fn write<T: Pod>(&mut self, device: &Device, queue: &Queue, values: &[T]) {
        self.reserve(device, size_of_val(values));
        if !values.is_empty() {
            queue.write_buffer(&self.buffer, 0, bytemuck::cast_slice(values));
        }
    }

    /// Copies what has changed in `column`, and returns how many bytes that was.
    pub(crate) fn mirror<T: Pod>(
        &mut self,
        device: &Device,
        queue: &Queue,
        column: &SlotColumn<T>,
    ) -> usize {
        self.reserve(device, size_of_val(column.values()));
        let mut copied = 0;
        for run in column.catch_up(&mut self.seen) {
            let bytes = bytemuck::cast_slice(&column.values()[run.clone()]);
            queue.write_buffer(&self.buffer, (run.start * size_of::<T>()) as u64, bytes);
            copied += bytes.len();
        }
        copied
    }

    fn reserve(&mut self, device: &Device, bytes: usize) {
        if bytes as u64 > self.buffer.size() {
            let size = bytes.next_power_of_two() as u64;
            *self = Self::with_size(device, self.label, self.buffer.usage(), size);
        }
    }

    fn with_size(device: &Device, label: &'static str, usage: BufferUsages, size: u64) -> Self {
        let descriptor = wgpu::BufferDescriptor {
            label: Some(label),
            size,
            usage,
            mapped_at_creation: false,
        };
        Self {
            label,
            buffer: device.create_buffer(&descriptor),
            seen: ColumnCursor::default(),
        }
    }
}
