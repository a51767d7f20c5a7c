package x11

import (
	"encoding/binary"

	"github.com/jezek/xgb"
	"github.com/jezek/xgb/xproto"
)

// No event tells an onlooker that the pointer has moved. But the SYNC extension counts the time since
// the user's last input, and can ring an alarm when that falls. xgb lacks the extension's requests.
const (
	syncInitialize   = 0
	syncListCounters = 1
	syncCreateAlarm  = 8
	syncAlarmNotify  = 1
)

// inputEvent says that the user has touched the mouse or the keyboard, after a break.
type inputEvent []byte

func (e inputEvent) Bytes() []byte { return e }
func (inputEvent) String() string  { return "input" }

type syncExtension struct {
	conn   *xgb.Conn
	opcode byte
}

// initInput returns nil if the server lacks the extension.
func initInput(conn *xgb.Conn) *syncExtension {
	const name, version3point1 = "SYNC", 0x0103
	found, err := xproto.QueryExtension(conn, uint16(len(name)), name).Reply()
	if err != nil || !found.Present {
		return nil
	}
	xgb.NewEventFuncs[int(found.FirstEvent)+syncAlarmNotify] = func(data []byte) xgb.Event { return inputEvent(data) }
	s := &syncExtension{conn, found.MajorOpcode}
	if _, err := s.send(syncInitialize, true, version3point1).Reply(); err != nil {
		return nil
	}
	return s
}

// watch asks for inputEvents, and reports whether they will come.
func (s *syncExtension) watch() bool {
	if s == nil {
		return false
	}
	counter, found := s.findCounter("IDLETIME")
	alarm, err := s.conn.NewId()
	if !found || err != nil {
		return false
	}
	const allSettings, absolute, breakMilliseconds, fallsBelow, sendEvents = 0x3F, 0, 10, 1, 1
	// The threshold and the step, which is none, are each a high word and a low word.
	return s.send(syncCreateAlarm, false, alarm, allSettings, counter, absolute, 0, breakMilliseconds, fallsBelow, 0, 0, sendEvents).Check() == nil
}

func (s *syncExtension) findCounter(name string) (id uint32, found bool) {
	const replyHeader, nameAt = 32, 14
	reply, err := s.send(syncListCounters, true).Reply()
	if err != nil {
		return 0, false
	}
	for list := reply[replyHeader:]; len(list) >= nameAt; {
		end := min(nameAt+int(xgb.Get16(list[nameAt-2:])), len(list))
		if string(list[nameAt:end]) == name {
			return xgb.Get32(list), true
		}
		list = list[xgb.Pad(end):]
	}
	return 0, false
}

func (s *syncExtension) send(operation byte, hasReply bool, words ...uint32) *xgb.Cookie {
	request := binary.LittleEndian.AppendUint16([]byte{s.opcode, operation}, uint16(1+len(words)))
	for _, word := range words {
		request = binary.LittleEndian.AppendUint32(request, word)
	}
	cookie := s.conn.NewCookie(true, hasReply)
	s.conn.NewRequest(request, cookie)
	return cookie
}
