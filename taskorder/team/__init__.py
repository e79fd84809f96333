"""What a workspace keeps beside forms and records, as plain data that the store and the front ends share."""
