/* Drives a Tenon game from a host program.
 *
 * Link the whole of the game's static library (-force_load, or --whole-archive), or the linker may
 * drop plugin types. Apart from tenon_main, nothing here opens a window or needs the main thread.
 * A game belongs to the thread that started it, and calls from any other fail. No panic leaves
 * these functions. Text is UTF-8.
 */

#ifndef TENON_H
#define TENON_H

#include <stdbool.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct TenonGame TenonGame;

typedef enum TenonStatus {
    /* tenon_error says why. */
    TENON_FAILED = -1,
    TENON_OK = 0,
    /* The game has asked to end. Call tenon_stop. */
    TENON_QUIT = 1,
} TenonStatus;

/* Points run from (0, 0) at the top left of the picture to (1, 1) at the bottom right. */
typedef enum TenonInputKind {
    /* `key` is down by `x`, from 0 to 1. */
    TENON_KEY = 0,
    /* The pointer is at (x, y). */
    TENON_POINTER = 1,
    TENON_POINTER_LEFT = 2,
    /* The mouse moved by (x, y) pixels. */
    TENON_LOOK = 3,
    /* The wheel turned by (x, y) lines. */
    TENON_SCROLL = 4,
    /* `finger` is at (x, y). */
    TENON_TOUCH = 5,
    TENON_TOUCH_ENDED = 6,
    /* The picture is x by y pixels. Drawing sends this by itself. */
    TENON_SCREEN = 7,
    /* Lets go of every key and finger, and clicks nothing. */
    TENON_RELEASE_ALL = 8,
} TenonInputKind;

/* Members that its kind does not name are ignored. */
typedef struct TenonInput {
    TenonInputKind kind;
    uint32_t finger;
    float x, y;
    /* Such as "W", "Space", "MouseLeft" or "PadSouth". */
    const char *key;
} TenonInput;

/* Starts the game, or returns NULL. `flags` are those of the game's command line, with no program
 * name: {"--data", "/path"}. With "--headless" there is no sound, gamepad or picture. */
TenonGame *tenon_start(int count, const char *const *flags);

/* Queues input for the next frame. */
TenonStatus tenon_input(TenonGame *game, const TenonInput *input);

/* Plays one frame of so many real seconds. A failure, such as a plugin's panic, ends the game and
 * writes its crash log; only tenon_stop is then left to call. */
TenonStatus tenon_frame(TenonGame *game, float seconds);

/* While the game is suspended, its sound is held and tenon_frame does nothing. */
TenonStatus tenon_suspend(TenonGame *game, bool suspended);

/* Draws the picture into width * height * 4 bytes: sRGB red, green, blue and alpha, top row first. */
TenonStatus tenon_draw(TenonGame *game, uint32_t width, uint32_t height, uint8_t *pixels);

#ifdef __APPLE__
/* Draws the picture to a CAMetalLayer, with no copy. Keep the layer until tenon_stop. */
TenonStatus tenon_draw_layer(TenonGame *game, uint32_t width, uint32_t height, void *layer);
#endif

/* Runs the last hooks, writes any recording, and frees the game. From the wrong thread, it frees
 * nothing. */
TenonStatus tenon_stop(TenonGame *game);

/* Why this thread's last failure happened, or "". The text lasts until its next failure. */
const char *tenon_error(void);

/* Runs the whole game as its own program would, on the main thread, and returns its exit status. */
int tenon_main(int count, const char *const *flags);

#ifdef __cplusplus
}
#endif

#endif
