"""What the neural stages share: devices, loading, adapters, LoRA training, decoding and the chat service."""

import logging

# peft imports bitsandbytes, which warns about an optional 4-bit kernel whether or not NF4 is in use.
logging.getLogger("bitsandbytes.backends.cpu.ops").setLevel(logging.ERROR)
