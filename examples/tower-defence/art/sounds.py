"""Writes the game's sounds and music. Run it from the project's folder: python3 art/sounds.py"""

import math
import random
import struct
import wave

RATE = 22050
random.seed(7)


def tone(note, seconds, overtones=(1,), slide=0.0, decay=6.0, attack=0.005):
    """`note` is a MIDI number, and `slide` is in semitones over the whole length."""
    samples, phase = [], 0.0
    for index in range(int(seconds * RATE)):
        time = index / RATE
        phase += 440 * 2 ** ((note + slide * time / seconds - 69) / 12) / RATE * math.tau
        level = min(1, time / attack, (seconds - time) / 0.03) * math.exp(-decay * time)
        samples.append(level * sum(part * math.sin(phase * n) for n, part in enumerate(overtones, 1)))
    return samples


def noise(seconds, brightness, decay):
    samples, smooth = [], 0.0
    for index in range(int(seconds * RATE)):
        smooth += (random.uniform(-1, 1) - smooth) * brightness
        samples.append(smooth / math.sqrt(brightness) * math.exp(-decay * index / RATE))
    return samples


def write(name, peak, *layers, loop=None):
    """Each layer is (start in seconds, gain, samples). In a loop, tails wrap round to the start."""
    length = int(loop * RATE) if loop else max(int(start * RATE) + len(part) for start, _, part in layers)
    mixed = [0.0] * length
    for start, gain, part in layers:
        for index, sample in enumerate(part, int(start * RATE)):
            mixed[index % length] += sample * gain
    scale = peak * 32767 / max(map(abs, mixed))
    with wave.open(f"assets/sounds/{name}.wav", "wb") as file:
        file.setparams((1, 2, RATE, 0, "NONE", ""))
        file.writeframes(struct.pack(f"<{length}h", *(round(sample * scale) for sample in mixed)))


def run(notes, step, **style):
    return [(index * step, 1, tone(note, **style)) for index, note in enumerate(notes)]


BELL, BRASS, LUTE = (1, 0, 0.3, 0.1), (1, 0.7, 0.5, 0.3, 0.15), (1, 0.45, 0.2, 0.08)

write("click", 0.3, (0, 1, tone(81, 0.07, decay=40)))
write("coin", 0.3, *run([88, 95], 0.06, seconds=0.25, overtones=BELL, decay=16))
write("bow", 0.3, (0, 1, tone(62, 0.15, LUTE, -10, 25)), (0, 0.6, noise(0.12, 0.6, 40)))
write("cannon", 0.5, (0, 1, tone(48, 0.3, slide=-20, decay=12)), (0, 0.8, noise(0.3, 0.15, 18)))
write("boom", 0.5, (0, 1, noise(0.6, 0.04, 9)), (0, 0.6, tone(36, 0.4, slide=-8, decay=8)))
write("frost", 0.2, *run([91, 96, 100], 0.03, seconds=0.25, overtones=BELL, decay=18))
write("build", 0.45, (0, 1, noise(0.15, 0.1, 30)), *run([55, 62, 67], 0.07, seconds=0.3, overtones=LUTE, decay=12))
write("breach", 0.55, (0, 1, tone(45, 0.5, BRASS, -7, 5)), (0, 1, noise(0.4, 0.06, 12)))
write("horn", 0.45, *run([50, 57], 0.3, seconds=0.7, overtones=BRASS, decay=2.5, attack=0.05))
write("win", 0.55, *run([62, 66, 69, 74, 78, 81], 0.13, seconds=1.3, overtones=BRASS, decay=3, attack=0.02))
write("lose", 0.55, *run([57, 53, 50, 45], 0.35, seconds=1.2, overtones=BRASS, decay=2.5, attack=0.04))

BEAT, music = 0.3, []
CHORDS = [(50, 3), (46, 4), (53, 4), (48, 4), (50, 3), (46, 4), (43, 3), (45, 4)]
TUNE = [74, 77, 77, 74, 72, 69, 72, 76, 77, 81, 82, 77, 79, 74, 76, 73]
for bar, (root, third) in enumerate(CHORDS):
    start = bar * 8 * BEAT
    music.append((start, 0.9, tone(root - 12, 2.6, (1, 0.4), decay=0.8, attack=0.05)))
    for beat, step in enumerate([0, 7, 12, 12 + third, 19, 12 + third, 12, 7]):
        music.append((start + beat * BEAT, 0.45, tone(root + step, 0.9, LUTE, decay=5)))
    for half in (0, 1):
        melody = tone(TUNE[bar * 2 + half], 1.3, (1, 0.15), decay=1.2, attack=0.08)
        music.append((start + half * 4 * BEAT, 0.4, melody))
write("music", 0.4, *music, loop=len(CHORDS) * 8 * BEAT)
