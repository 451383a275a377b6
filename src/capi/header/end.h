
// ======== Conveniences

static inline AshfxColour ashfx_rgba(uint8_t r, uint8_t g, uint8_t b, uint8_t a) {
    AshfxColour colour = {r, g, b, a};
    return colour;
}

// The colour that tints nothing.
#define ASHFX_WHITE ashfx_rgba(255, 255, 255, 255)

// ASHFX_INIT(AshfxStats) is a structure that has its size, and all defaults.
// In C, ASHFX(AshfxSurfaceDesc, .width = 64, .height = 64) is one that has these fields too, and its address can be
// passed.
#ifdef __cplusplus
} // extern "C"

extern "C++" template <typename T> inline T ashfx_init() {
    T value{};
    value.struct_size = sizeof(T);
    return value;
}
#define ASHFX_INIT(type) ashfx_init<type>()
#else
#define ASHFX_INIT(type) ((type){.struct_size = sizeof(type)})
#define ASHFX(type, ...) ((type){.struct_size = sizeof(type), __VA_ARGS__})
#endif

#endif // ASHFX_H
