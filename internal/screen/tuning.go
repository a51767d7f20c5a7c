package screen

var (
	toe            float32 = 0.292
	darkFloor      float32 = 0.0321
	coreSpread     float32 = 0.15
	leastChange    float32 = 0.25
	motionCodes    float32 = 8
	blackClip      float32 = 0.00512
	whiteClip      float32 = 0.0584
	broadSpread    float32 = 0.111
	fineSpread     float32 = 0.0482
	broadWeight    float32 = 58.2
	fineWeight     float32 = 0.377
	outlineWeight  float32 = 0.142
	farStart       float32 = 0.0871
	farWidth       float32 = 1.06
	evenCap        float32 = 1.09
	unevenCost     float32 = 1.21
	evenStart      float32 = 0.162
	evenWidth      float32 = 0.173
	tintCost       float32 = 3.9
	presentStart   float32 = 0.2
	presentWidth   float32 = 0.345
	edgeWeight     float32 = 0.0982
	subjectWeight  float32 = 0.386
	distanceCost   float32 = 0.19
	edgeSpill      float32 = 0.992
	mixError       float32 = 0.0732
	chromaNoise    float32 = 0.0148
	grainNoise     float32 = 0.00361
	deepBias       float32 = 0.0169
	lenience       float32 = 188
	sheen          float32 = 0.083
	varietyGain    float32 = 25.4
	subjectShading float32 = 0.172
	highlights     float32 = 0.021
	insideGain     float32 = 1.05
	insideSpill    float32 = 0.5
	farGain        float32 = 0.262
	screenShading  float32 = 0.0433
	variationShare float32 = 0.000533
	outlineGain    float32 = 1.35
	noiseMargin    float32 = 0.0851
)
