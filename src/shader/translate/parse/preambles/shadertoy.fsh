// Shadertoy's inputs, and the code around the author's entry point.
#define HW_PERFORMANCE 1

uniform bool _pass, _bottomUp, _opaque, _ownAlpha, gl_FrontFacing;
uniform sampler2D _ownTexture;
uniform int _cubeFace;
uniform vec4 _windowCoord;
varying vec4 _tint;
varying vec2 _uv;
varying vec2 _framePixel;
vec4 gl_FragColor;

uniform _CHANNEL0 iChannel0;
uniform _CHANNEL1 iChannel1;
uniform _CHANNEL2 iChannel2;
uniform _CHANNEL3 iChannel3;
uniform float iChannelTime[4], iFrameRate;
uniform vec4 iMouse, iDate;
const vec3 iResolution = vec3(_pass ? ash_Resolution : ash_FrameSize, 1.0);
const float iTime = ash_Time, iTimeDelta = ash_TimeDelta, iSampleRate = 44100.0;
const int iFrame = ash_Frame;
const vec3 iChannelResolution[4] = vec3[4](
    _channelResolution(iChannel0), _channelResolution(iChannel1),
    _channelResolution(iChannel2), _channelResolution(iChannel3));

#define _DESCRIBE(n) \
    struct _Channel##n { _CHANNEL##n sampler; vec3 size; float time; int loaded; }; \
    const _Channel##n iCh##n = \
        _Channel##n(iChannel##n, iChannelResolution[n], iChannelTime[n], int(iChannelResolution[n].x > 0.0));
_DESCRIBE(0) _DESCRIBE(1) _DESCRIBE(2) _DESCRIBE(3)
#undef _DESCRIBE

// Names from the site's early years.
const float iGlobalTime = iTime, iGlobalDelta = iTimeDelta;
const int iGlobalFrame = iFrame;

// Terminals that run Shadertoy code declare these. Here they are ordinary uniforms.
uniform vec4 iCurrentCursor, iPreviousCursor, iCurrentCursorColor, iPreviousCursorColor;
uniform float iTimeCursorChange, iTimeFocus;
uniform int iFocus;

vec2 _fragCoord() {
    if (_pass) return vec2(_windowCoord.x, _bottomUp ? _windowCoord.y : ash_Resolution.y - _windowCoord.y);
    // Interpolation misses a pixel's centre by a rounding error, which hashes would magnify.
    vec2 centre = floor(_framePixel) + 0.5;
    return mix(_framePixel, centre, lessThan(abs(_framePixel - centre), vec2(1.0 / 1024.0)));
}
const vec4 gl_FragCoord = vec4(_fragCoord(), 0.5, 1.0);

vec4 _failure;
void st_assert(bool holds, int code) {
    if (!holds) _failure = vec4(code != 1 && code != 2, code == 1 || code == 3, code == 2, 1.0);
}
void st_assert(bool holds) { st_assert(holds, 0); }

#if defined(_CUBEMAP)
void mainCubemap(out vec4 colour, vec2 pixel, vec3 origin, vec3 ray);

vec3 _ray() {
    vec2 p = gl_FragCoord.xy / iResolution.xy * 2.0 - 1.0;
    float side = _cubeFace % 2 == 0 ? 1.0 : -1.0;
    if (_cubeFace < 2) return vec3(side, -p.y, -side * p.x);
    if (_cubeFace < 4) return vec3(p.x, side, side * p.y);
    return vec3(side * p.x, -p.y, side);
}
#elif defined(_BARE_MAIN)
void main();
#else
void mainImage(out vec4 colour, vec2 pixel);
#endif

void _main() {
    // Read first, so that a `discard` in the author's code need not wait for it.
    bool masked = !_pass && !_opaque && !_ownAlpha;
    float mask = masked ? texture(_ownTexture, _uv).a : 1.0;
    vec4 colour = vec4(0.0, 0.0, 0.0, 1.0);
#if defined(_CUBEMAP)
    mainCubemap(colour, gl_FragCoord.xy, vec3(0.0), normalize(_ray()));
#elif defined(_BARE_MAIN)
    main();
    colour = gl_FragColor;
#else
    mainImage(colour, gl_FragCoord.xy);
#endif
    if (_failure.a > 0.0) colour = _failure;
    if (_opaque) colour.a = 1.0;
    if (masked) colour.a = mask;
    // What is tinted is the picture that the site would show.
    if (!_pass) colour = clamp(colour, 0.0, 1.0) * _tint;
    gl_FragColor = colour;
}
