// GLSL for the first-person view. Textures are worked out from the position, so the page needs no images.

import { finishes } from "./solids.js";

export const sun = { x: 0.38, y: -0.56, z: 0.736 };
export const maxLights = 4;

const prelude = `#version 300 es
precision highp float;
precision highp sampler2DShadow;
${Object.entries(finishes)
  .map(([name, number]) => `const int ${name.toUpperCase()} = ${number};`)
  .join("\n")}
const vec3 SUN = vec3(${sun.x}, ${sun.y}, ${sun.z});
const vec3 HAZE = vec3(0.72, 0.78, 0.86);
`;

const colouring = `
float hash(vec2 p) {
  vec3 q = fract(p.xyx * 0.1031);
  q += dot(q, q.yzx + 33.33);
  return fract((q.x + q.y) * q.z);
}
float noise(vec2 p) {
  vec2 i = floor(p), f = smoothstep(0.0, 1.0, fract(p)), e = vec2(0, 1);
  return mix(mix(hash(i), hash(i + e.yx), f.x), mix(hash(i + e), hash(i + 1.0), f.x), f.y);
}
vec3 skyTowards(vec3 dir) { return mix(HAZE, vec3(0.07, 0.22, 0.62), pow(clamp(dir.z, 0.0, 1.0), 0.5)); }
vec3 onScreen(vec3 c) {
  c *= 0.8;
  return pow(clamp(c * (2.51 * c + 0.03) / (c * (2.43 * c + 0.59) + 0.14), 0.0, 1.0), vec3(1.0 / 2.2));
}
`;

export const solidVertex = `${prelude}
layout(location = 0) in vec3 corner;
layout(location = 1) in vec4 facing; // w is 1 in a capsule's upper half
layout(location = 2) in vec4 origin; // w is the finish
layout(location = 3) in vec3 axisX;
layout(location = 4) in vec3 axisY;
layout(location = 5) in vec3 axisZ;
layout(location = 6) in vec3 stretch;
layout(location = 7) in vec4 tint;
uniform mat4 projection;
out vec3 place, local, normal;
flat out vec4 paint;
flat out int finish;
void main() {
  mat3 axes = mat3(axisX, axisY, axisZ);
  local = axes * corner + stretch * facing.w;
  place = origin.xyz + local;
  normal = axes * facing.xyz;
  paint = vec4(pow(tint.rgb, vec3(2.2)), tint.a);
  finish = int(origin.w);
  gl_Position = projection * vec4(place, 1);
}`;

export const depthFragment = `${prelude}void main() {}`;

export const solidFragment = `${prelude}${colouring}
uniform vec3 eye;
uniform mat4 sunProjection;
uniform sampler2DShadow shadows;
uniform float shadowTexel; // in metres
uniform vec4 lights[${maxLights}]; // w is the power
uniform vec3 lightColours[${maxLights}];
in vec3 place, local, normal;
flat in vec4 paint;
flat in int finish;
out vec4 colour;

// 1 on the joints of a grid. They fade where a pixel is too coarse to show them.
float joints(vec2 p, vec2 size, float width, vec2 pixel) {
  vec2 away = abs(fract(p / size + 0.5) - 0.5) * size;
  vec2 line = (1.0 - smoothstep(width - pixel, width + pixel, away)) * min(vec2(1), 1.5 * width / pixel);
  return max(line.x, line.y);
}

float pattern(vec2 p, vec2 pixel) {
  if (finish == PLAIN || finish >= ARMOUR) return 1.0;
  float near = 1.0 - smoothstep(0.01, 0.08, max(pixel.x, pixel.y));
  float worn = 0.8 + 0.3 * noise(p * 0.6) + 0.14 * near * (noise(p * 19.0) - 0.5);
  vec2 size = vec2(2.4, 1.2);
  float width = 0.008, joint = 0.6, variety = 0.08;
  if (finish == PAVING) { size = vec2(1); width = 0.014; joint = 0.45; variety = 0.22; }
  if (finish == BRICK) { size = vec2(0.6, 0.25); width = 0.012; joint = 1.5; variety = 0.45; }
  if (finish == METAL) { size = vec2(1); worn *= 1.0 + 0.14 * near * sin(p.x * 45.0) * sin(p.y * 45.0); joint = 0.35; }
  if (finish == WOOD) { size = vec2(0.22, 9); worn *= 0.8 + 0.4 * noise(p * vec2(35, 1.5)); joint = 0.3; variety = 0.35; }
  if (finish == CRATE) { size = vec2(0.2, 1.15); width = 0.03; joint = 0.6; }
  if (finish == GRID) { size = vec2(2); width = 0.02; joint = 0.4; variety = 0.15; }
  if (finish == BRICK) p.x += 0.5 * size.x * floor(p.y / size.y);
  float resolved = 1.0 - smoothstep(0.2, 0.6, max(pixel.x / size.x, pixel.y / size.y));
  return worn * mix(1.0 + resolved * variety * (hash(floor(p / size)) - 0.5), joint, joints(p, size, width, pixel));
}

float sunlight(vec3 n) {
  vec3 p = (sunProjection * vec4(place + n * 2.0 * shadowTexel, 1)).xyz * 0.5 + 0.5;
  if (any(greaterThan(abs(p - 0.5), vec3(0.5)))) return 1.0;
  vec3 d = vec3(0.6 / float(textureSize(shadows, 0).x)) * vec3(1, -1, 0);
  p.z -= 0.0002;
  return 0.25 * (textureLod(shadows, p + d.xxz, 0.0) + textureLod(shadows, p + d.xyz, 0.0)
    + textureLod(shadows, p + d.yxz, 0.0) + textureLod(shadows, p + d.yyz, 0.0));
}

void main() {
  vec3 toEye = normalize(eye - place), n = normalize(normal);
  if (!gl_FrontFacing) n = -n;
  vec2 p = abs(n.z) > 0.7 ? local.xy : vec2(dot(local.xy, normalize(vec2(-n.y, n.x))), local.z);
  vec2 pixel = max(fwidth(p), 1e-4);
  float head = clamp(dot(n, toEye), 0.0, 1.0), rim = pow(1.0 - head, 3.0);

  // Colours are multiplied by their alpha, so one with none is added to what is behind it.
  vec3 pure = pow(paint.rgb, vec3(1.0 / 2.2));
  if (finish == LAMP) { colour = vec4(pure, 1); return; }
  if (finish == GLOW) { colour = vec4(pure * 1.5, 0.45) * paint.a * head * head; return; }
  if (finish == SMOKE) { colour = vec4(pure, 1) * paint.a * head * head; return; }
  if (finish == OUTLINE) { colour = vec4(pure, 1) * paint.a * (0.22 + 0.78 * (1.0 - smoothstep(0.35, 0.65, head))); return; }

  float direct = max(dot(n, SUN), 0.0);
  if (direct > 0.0) direct *= sunlight(n);
  vec3 light = mix(vec3(0.36, 0.3, 0.25), vec3(0.34, 0.43, 0.6), 0.5 + 0.5 * n.z) * (1.0 + 0.2 * n.x - 0.1 * n.y);
  if (finish < ARMOUR && abs(n.z) < 0.7) light *= 0.7 + 0.3 * smoothstep(0.0, 1.5, abs(place.z));
  if (finish == ARMOUR) light *= 1.5;
  light += vec3(1.75, 1.45, 1.1) * direct;
  for (int i = 0; i < ${maxLights} && lights[i].w > 0.0; i++) {
    vec3 to = lights[i].xyz - place;
    light += lightColours[i] * lights[i].w * max(dot(n, normalize(to)), 0.0) / (1.0 + dot(to, to));
  }
  vec3 lit = paint.rgb * pattern(p, pixel) * light;
  if (finish == ARMOUR || finish == METAL || finish == GLASS) {
    lit += 0.5 * direct * pow(max(dot(n, normalize(SUN + toEye)), 0.0), 48.0);
    lit += skyTowards(reflect(-toEye, n)) * (0.015 + 0.14 * rim);
  }
  lit = mix(HAZE, lit, exp(-0.0022 * distance(eye, place)));
  colour = vec4(onScreen(lit), 1) * (finish == GLASS ? mix(paint.a, 0.7, rim) : 1.0);
}`;

export const skyVertex = `${prelude}
uniform mat3 view; // to the right edge, the top edge and the middle
out vec3 ray;
void main() {
  vec2 corner = vec2(gl_VertexID & 1, gl_VertexID >> 1) * 4.0 - 1.0;
  ray = view * vec3(corner, 1);
  gl_Position = vec4(corner, 1, 1);
}`;

export const skyFragment = `${prelude}${colouring}
uniform float seconds;
in vec3 ray;
out vec4 colour;
void main() {
  vec3 dir = normalize(ray), sky = skyTowards(dir);
  float toSun = max(dot(dir, SUN), 0.0);
  sky += vec3(1, 0.8, 0.5) * (0.35 * pow(toSun, 12.0) + 9.0 * pow(toSun, 1500.0));
  vec2 p = 2.0 * dir.xy / (abs(dir.z) + 0.18) + seconds * 0.015;
  float cloud = 0.55 * noise(p) + 0.28 * noise(p * 2.3) + 0.17 * noise(p * 5.7);
  sky = mix(sky, vec3(1.5, 1.45, 1.4) - cloud * 0.6, smoothstep(0.52, 0.8, cloud) * smoothstep(0.0, 0.2, dir.z));
  vec2 bearing = normalize(dir.xy + 1e-6);
  float hills = 0.1 * noise(bearing * 3.0 + 7.0) + 0.03 * noise(bearing * 11.0) - 0.015;
  sky = mix(sky, mix(HAZE, vec3(0.3, 0.4, 0.55), clamp(dir.z * 14.0, 0.0, 1.0)), smoothstep(0.0, 0.002, hills - dir.z));
  colour = vec4(onScreen(sky), 1);
}`;
