"""TLSimu's description, with the features of a triggered line-scan camera added.

GenApi checks the added names, ranges and entries. Nothing acts on them, so a test sets the
encoder's and the chunks' values itself, and fires the trigger in place of the photo-eye.
"""

import re

from tests.acquisition.producers import tlsimu

INPUTS = "Line1 Line2 Line3"
ENUMERATIONS = {
    "TriggerSelector": "FrameStart LineStart",
    "TriggerActivation": "FallingEdge RisingEdge",
    "EncoderSelector": "Encoder0",
    "EncoderSourceA": INPUTS,
    "EncoderSourceB": INPUTS,
    "EncoderMode": "HighResolution FourPhase",
    "EncoderOutputMode": "Off PositionUp",
    "ChunkSelector": "EncoderValue CounterValue",
    "CounterSelector": "Counter0",
    "CounterEventSource": "Off FrameTrigger",
}
NUMBERS = {
    "ExposureTime": ("Float", 10, 1e6),
    "AcquisitionLineRate": ("Float", 1, 20_000),
    "EncoderDivider": ("Integer", 1, 255),
    "EncoderValue": ("Integer", 0, 65535),
    "ChunkEncoderValue": ("Integer", 0, 65535),
    "ChunkCounterValue": ("Integer", 0, 65535),
    "DeviceLinkSpeed": ("Integer", 125_000_000, 125_000_000),
}


def entries(names):
    return "".join(
        f'<EnumEntry Name="{name}"><Value>{value}</Value></EnumEntry>'
        for value, name in enumerate(names.split())
    )


def write_description(folder):
    own = re.search(
        rb'<RegisterDescription\s+ModelName="[^"]*"(?:(?!</RegisterDescription>).)*?'
        rb'Name="TriggerSoftware".*?(?=</RegisterDescription>)',
        tlsimu().read_bytes(),
        re.DOTALL,
    )[0].decode()
    own = re.sub(
        r'(<Enumeration Name="TriggerSource".*?)<EnumEntry.*?</pValue>',
        rf"\1{entries(f'Software Encoder0 {INPUTS}')}<Value>0</Value>",
        own,
        count=1,
        flags=re.DOTALL,
    )
    added = [
        *(
            f'<Enumeration Name="{name}">{entries(names)}<Value>0</Value></Enumeration>'
            for name, names in ENUMERATIONS.items()
        ),
        *(
            f'<{kind} Name="{name}"><Value>{low}</Value><Min>{low}</Min><Max>{high}</Max></{kind}>'
            for name, (kind, low, high) in NUMBERS.items()
        ),
        '<Boolean Name="ChunkEnable"><Value>0</Value></Boolean>',
        # The one chunk that is really read from a buffer, once a test has put it there.
        '<IntReg Name="ChunkTicks"><Address>0</Address><Length>4</Length>'
        "<AccessMode>RO</AccessMode><pPort>TicksPort</pPort><Cachable>NoCache</Cachable>"
        "<Sign>Unsigned</Sign><Endianess>BigEndian</Endianess></IntReg>"
        '<Port Name="TicksPort"><ChunkID>7701</ChunkID></Port>',
    ]
    path = folder / "camera.xml"
    path.write_text(f"{own}{''.join(added)}</RegisterDescription>")
    return path
