"""One record at a time, in the learned order."""

from taskorder.ui import fill, frame, waiting

form = frame.pick_form("Fill a record")
waiting.until_trained(form)
fill.show(form)
