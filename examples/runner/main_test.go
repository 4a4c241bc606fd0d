package main

import (
	"strings"
	"testing"
)

// The first three are the tutorial's own listings.
var wanted = []string{
	`
t=1160ms  drawing  960ms  newest x=3.80  interpolated x=3.84  true x=3.84
t=1170ms  drawing  970ms  newest x=3.80  interpolated x=3.88  true x=3.88
t=1180ms  drawing  980ms  newest x=3.80  interpolated x=3.92  true x=3.92
t=1190ms  drawing  990ms  newest x=3.80  interpolated x=3.96  true x=3.96
t=1200ms  drawing 1000ms  newest x=3.60  interpolated x=4.00  true x=4.00
t=1210ms  drawing 1010ms  newest x=3.60  interpolated x=3.96  true x=3.96
t=1220ms  drawing 1020ms  newest x=3.60  interpolated x=3.92  true x=3.92
t=1230ms  drawing 1030ms  newest x=3.60  interpolated x=3.88  true x=3.88
t=1240ms  drawing 1040ms  newest x=3.40  interpolated x=3.84  true x=3.84
t=1250ms  drawing 1050ms  newest x=3.40  interpolated x=3.80  true x=3.80
t=1260ms  drawing 1060ms  newest x=3.40  interpolated x=3.76  true x=3.76
t=1270ms  drawing 1070ms  newest x=3.40  interpolated x=3.72  true x=3.72
`,
	`
drawing  750ms  held x=3.00  coasted x=3.00  true x=3.00
drawing  800ms  held x=3.20  coasted x=3.20  true x=3.20
drawing  850ms  held x=3.20  coasted x=3.40  true x=3.40
drawing  900ms  held x=3.20  coasted x=3.60  true x=3.60
drawing  950ms  held x=3.20  coasted x=3.80  true x=3.80
drawing 1000ms  held x=3.20  coasted x=3.80  true x=4.00
drawing 1050ms  held x=3.34  coasted x=3.34  true x=3.80
drawing 1100ms  held x=3.37  coasted x=3.37  true x=3.60
drawing 1150ms  held x=3.40  coasted x=3.40  true x=3.40
drawing 1200ms  held x=3.20  coasted x=3.20  true x=3.20
renders past the coasting cap: 8
`,
	`
server  800ms  shot at x=2.12, drawn at 530ms
    against the present: x=3.20  miss
    rewound to 530ms: x=2.12  hit
server 1100ms  shot at x=3.28, drawn at 820ms
    against the present: x=3.60  miss
    rewound to 820ms: x=3.28  hit
server 1400ms  shot at x=3.56, drawn at 1110ms
    against the present: x=2.40  miss
    rewound to 1110ms: x=3.56  hit
`,
	`
shot at x=3.80, drawn at 1000ms
    rewound by timestamp: x=4.00, 0.20 away  miss
    rewound to the view:  x=3.80  hit
shot at x=3.34, drawn at 1050ms
    rewound by timestamp: x=3.80, 0.46 away  miss
    rewound to the view:  x=3.34  hit
shot at x=3.37, drawn at 1100ms
    rewound by timestamp: x=3.60, 0.23 away  miss
    rewound to the view:  x=3.37  hit
`,
}

func TestPrintsTheTutorialsTablesAndHitsDuringTheGap(t *testing.T) {
	for i, want := range wanted {
		t.Run(tables[i].title, func(t *testing.T) {
			var got strings.Builder
			if err := tables[i].print(&got); err != nil {
				t.Fatal(err)
			}
			if "\n"+got.String() != want {
				t.Errorf("got:\n%swant:%s", &got, want)
			}
		})
	}
}
