package main

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

func saved(t *testing.T, name, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

const floorOBJ = "v -9 0 9\nv 9 0 9\nv 9 0 -9\nv -9 0 -9\nusemtl \x1b[2Jtile\nf 1 2 3 4\n"

func TestLevelCastsRaysHoweverTheyWereSaved(t *testing.T) {
	floor := saved(t, "floor.obj", floorOBJ)
	for text, want := range map[string]string{
		"x,y,z,dx,dy,dz\n0,0,2.5,0,0,-1\n0,0,1,0,0,1\n0,0,1001,0,0,-1":                  `"distances":[2.5,null,null]`,
		"\ufeffMy rays\r\n\r\nnote;DZ;DY;DX;Z;Y;X\r\n\"a;b\";-4;0;0;2,5;0;0\r\n;;;\r\n": `"distances":[2.5]`,
		"x,y,z,dx,dy,dz\n":                        `"distances":[]`,
		"x,y,z,dx,dy,dz\n\n0,0,1,0,0,0\n":         "line 3: the direction is zero",
		"x,y,z,dx,dy,dz\n0,0,NaN,0,0,1\n":         `line 2: z is "nan"`,
		"x,y,z,dx,dy,dz\n0,0,2,5,0,0,-1\n":        "decimal commas",
		"x;y;z;dx;dy;dz\n1.200;0;2,5;0;0;1":       "another decimal mark",
		"x,y,z,dx,dy,dz\n# note\n#REF!,0,1,0,0,1": `line 3: x is "#ref!"`,
		"x,y,z\n": "no header",
	} {
		var out strings.Builder
		if err := (&levelCmd{File: floor, Rays: saved(t, "rays.csv", text), JSON: true}).write(&out); err != nil {
			out.WriteString(err.Error())
		}
		if !strings.Contains(out.String(), want) {
			t.Errorf("%q gives %s, want %s", text, &out, want)
		}
	}
}

func TestLevelKeepsNamesAsText(t *testing.T) {
	var out strings.Builder
	err := (&levelCmd{File: saved(t, "floor.obj", floorOBJ)}).write(&out)
	if text := out.String(); err != nil || !strings.HasPrefix(text, "2 triangles") || !strings.Contains(text, `\x1b[2Jtile`) {
		t.Errorf("%q, %v", text, err)
	}
}

// armGLTF has a hand that rises from 0 to 1 m in a second.
const armGLTF = `{"asset":{"version":"2.0"},"nodes":[{"name":"hand"}],"skins":[{"joints":[0]}],"buffers":[{"uri":"arm.bin"}],
	"bufferViews":[{"buffer":0,"byteLength":24}],"accessors":[
		{"bufferView":0,"byteOffset":12,"componentType":5126,"type":"SCALAR","count":2},{"bufferView":0,"componentType":5126,"type":"VEC3","count":2}],
	"animations":[{"name":"Wave","samplers":[{"input":0,"output":1}],"channels":[{"sampler":0,"target":{"node":0,"path":"translation"}}]}]}`

var armBuffer = strings.Repeat("\x00", 18) + "\x80\x3f\x00\x00\x00\x00"

func TestRigPosesAClip(t *testing.T) {
	buffer := saved(t, "arm.bin", armBuffer)
	file := filepath.Join(filepath.Dir(buffer), "arm.gltf")
	if err := os.Rename(saved(t, "arm.gltf", armGLTF), file); err != nil {
		t.Fatal(err)
	}
	for at, want := range map[time.Duration]float64{250 * time.Millisecond: 0.25, time.Minute: 1} {
		var out strings.Builder
		var got rigSummary
		err := (&rigCmd{File: file, Clip: "Wave", At: at, JSON: true}).write(&out)
		if err != nil || json.Unmarshal([]byte(out.String()), &got) != nil || got.Joints["hand"] != [3]float64{0, 0, want} || got.Clips[0].Seconds != 1 {
			t.Errorf("at %v: %s, %v", at, &out, err)
		}
	}
	for _, wrong := range []rigCmd{{File: file, Clip: "Dance"}, {File: file, At: time.Second}} {
		if err := wrong.write(new(strings.Builder)); err == nil || !strings.Contains(err.Error(), "--clip") {
			t.Errorf("%+v: %v", wrong, err)
		}
	}
}

func TestALinkDoesNotLeadOutOfTheFolder(t *testing.T) {
	file := saved(t, "arm.gltf", armGLTF)
	if err := os.Symlink(saved(t, "arm.bin", armBuffer), filepath.Join(filepath.Dir(file), "arm.bin")); err != nil {
		t.Skip(err)
	}
	if err := (&rigCmd{File: file}).write(new(strings.Builder)); err == nil || !strings.Contains(err.Error(), "escapes") {
		t.Errorf("got %v", err)
	}
}
