"""What a change does to a record. Nothing here touches the database, so an undo can work it all out again."""
