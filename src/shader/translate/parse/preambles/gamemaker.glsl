// What both stages of a GameMaker shader see.
#define _YY_GLSLES_ 1
#define LOWPREC lowp

const int MATRIX_VIEW = 0, MATRIX_PROJECTION = 1, MATRIX_WORLD = 2;
const int MATRIX_WORLD_VIEW = 3, MATRIX_WORLD_VIEW_PROJECTION = 4;

uniform sampler2D gm_BaseTexture;
uniform mat4 gm_Matrices[5];
uniform bool gm_LightingEnabled, gm_VS_FogEnabled, gm_PS_FogEnabled, gm_AlphaTestEnabled;
uniform float gm_FogStart, gm_RcpFogRange, gm_AlphaRefValue;
uniform vec4 gm_AmbientColour, gm_FogColour;
uniform vec4 gm_Lights_Direction[8], gm_Lights_PosRange[8], gm_Lights_Colour[8];
