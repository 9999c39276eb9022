// What is drawn, in OpenGL's conventions.

enum { WIDTH = 256, HEIGHT = 160 };

// One triangle, counter-clockwise, with its tip at the upper right.
static const float CORNERS[3][2] = {{0, 0}, {1, 0.8f}, {0, 1}};
// A matrix by columns, from the unit square to clip space.
static const float PLACEMENT[3][3] = {{1.7f, 0, 0}, {0.1f, 1.6f, 0}, {-0.9f, -0.8f, 1}};
// Two rows of two texels. The first row is at v = 0.
static const unsigned char CLOTH[4][4] = {
    {230, 60, 40, 255}, {250, 220, 60, 255}, {40, 110, 230, 255}, {255, 255, 255, 255}};
static const float TINT[3] = {1, 0.95f, 0.8f};
static const float TIME = 0.5f;
