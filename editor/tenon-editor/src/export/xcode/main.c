#include <stddef.h>

#include "tenon.h"

/* Xcode passes flags of its own, which the game would refuse. */
int main(void) {
    return tenon_main(0, NULL);
}
