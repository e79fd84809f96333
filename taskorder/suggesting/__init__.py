"""What a person is offered: probabilities, ticks and the reasons for them."""
