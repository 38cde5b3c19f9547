import factory
from factory.django import DjangoModelFactory

from knowledge.models import Article
from support.models import Category, Product, Role, User
from tickets import actions
from tickets.models import Channel, Ticket


class UserFactory(DjangoModelFactory):
    class Meta:
        model = User

    role = Role.CUSTOMER
    email = factory.LazyAttributeSequence(lambda user, n: f"{user.role}{n}@example.com")
    password = "!"


class ProductFactory(DjangoModelFactory):
    class Meta:
        model = Product

    slug = factory.Sequence(lambda n: f"product-{n}")
    name = factory.LazyAttribute(lambda product: product.slug.title())


class CategoryFactory(DjangoModelFactory):
    class Meta:
        model = Category

    product = factory.SubFactory(ProductFactory)
    name = factory.Sequence(lambda n: f"Category {n}")


class ArticleFactory(DjangoModelFactory):
    class Meta:
        model = Article

    product = factory.SubFactory(ProductFactory)
    key = factory.Sequence(lambda n: f"article_{n}")
    title = "Files have stopped syncing"
    body = "A grey tray icon means that syncing is paused. Open the tray menu and choose Resume."


class TicketFactory(DjangoModelFactory):
    """Opens the ticket through the real action, so it has its first message, event and session."""

    class Meta:
        model = Ticket

    actor = factory.SubFactory(UserFactory)
    product = factory.SubFactory(ProductFactory)
    subject = "My files stopped syncing"
    body = "The tray icon has been grey since this morning."
    channel = Channel.PORTAL

    @classmethod
    def _create(cls, model_class, **fields):
        return actions.open_ticket(**fields)
